#include "writer/output_file.hpp"

#include <chika/profiler/detail/failure.hpp>

#include "platform/clock.hpp"

#include <cerrno>
#include <fstream>
#include <memory>
#include <system_error>

#ifdef CHIKA_HAS_ZLIB
#define ZLIB_CONST
#include <zlib.h>
#endif

namespace chika::profiler::detail {
namespace {

namespace fs = std::filesystem;

ProfilerResult StateOf(const std::ostream& stream) {
    return {stream ? std::string() : ReasonForStreamFailure()};
}

#ifdef CHIKA_HAS_ZLIB
std::string WriteGzipped(const TraceSource& source, TraceFormat format, const ByteSink& sink) {
    z_stream gzip{};
    constexpr int kGzipWindow = MAX_WBITS + 16;
    if (deflateInit2(&gzip, Z_BEST_SPEED, Z_DEFLATED, kGzipWindow, 8, Z_DEFAULT_STRATEGY) != Z_OK) return kOutOfMemory;
    const std::unique_ptr<z_stream, decltype(&deflateEnd)> cleanUp(&gzip, deflateEnd);
    std::string packed(size_t{1} << 16, '\0');
    const auto pack = [&](std::string_view text, int flush) {
        gzip.next_in = reinterpret_cast<const Bytef*>(text.data());
        gzip.avail_in = static_cast<uInt>(text.size());
        do {
            gzip.next_out = reinterpret_cast<Bytef*>(packed.data());
            gzip.avail_out = static_cast<uInt>(packed.size());
            deflate(&gzip, flush);
            sink({packed.data(), packed.size() - gzip.avail_out});
        } while (gzip.avail_out == 0);
    };
    std::string error = source(format, [&](std::string_view text) { pack(text, Z_NO_FLUSH); });
    pack({}, Z_FINISH);
    return error;
}
#else
std::string WriteGzipped(const TraceSource&, TraceFormat, const ByteSink&) {
    return "ChikaJobs was built without zlib; use a name that does not end in .gz";
}
#endif

ProfilerResult WriteToFile(const TraceSource& source, const fs::path& path, FileForm form) {
    errno = 0;
    std::ofstream file(path, std::ios::binary);
    if (!file) return StateOf(file);
    if (ProfilerResult result = WriteToStream(source, file, form); !result) return result;
    file.close();
    return StateOf(file);
}

ProfilerResult WriteThroughDraft(const TraceSource& source, const fs::path& path) {
    std::error_code error;
    // A pipe or a device is written to, not replaced.
    if (fs::exists(path, error) && !fs::is_regular_file(path, error)) return WriteToFile(source, path, FormOf(path));

    const fs::path target = fs::is_symlink(path, error) ? fs::weakly_canonical(path, error) : path;
    if (target.empty() && error) return {error.message()};
    const fs::path draft = target.parent_path() / (".trace-" + std::to_string(ReadTicks()) + ".tmp");
    ProfilerResult result = ResultOf([&] { return WriteToFile(source, draft, FormOf(path)); });
    if (result) {
        fs::rename(draft, target, error);
        if (error) result = {error.message()};
    }
    if (!result) fs::remove(draft, error);
    return result;
}

}  // namespace

FileForm FormOf(const fs::path& path) {
    const bool isGzipped = path.extension() == ".gz" || path.extension() == ".GZ";
    const fs::path extension = (isGzipped ? path.stem() : path).extension();
    return {extension == ".chika" || extension == ".CHIKA" ? TraceFormat::Compact : TraceFormat::ChromeJson, isGzipped};
}

ProfilerResult WriteToStream(const TraceSource& source, std::ostream& stream, FileForm form) {
    ProfilerResult result;
    const ByteSink sink = [&](std::string_view text) {
        errno = 0;
        if (result) result = StateOf(stream.write(text.data(), static_cast<std::streamsize>(text.size())));
    };
    if (std::string error = form.isGzipped ? WriteGzipped(source, form.format, sink) : source(form.format, sink);
        !error.empty()) {
        return {std::move(error)};
    }
    return result ? StateOf(stream.flush()) : result;
}

ProfilerResult ReplaceFile(const TraceSource& source, const fs::path& path) {
    const ProfilerResult result = WriteThroughDraft(source, path);
    return {result ? std::string() : CannotWrite(path, result.error)};
}

std::string ReasonForStreamFailure() {
    return errno != 0 ? std::generic_category().message(errno) : "the stream failed";
}

std::string CannotWrite(const fs::path& path, std::string_view reason) {
    const std::u8string name = path.u8string();
    return ("cannot write " + std::string(name.begin(), name.end()) + ": ").append(reason);
}

}  // namespace chika::profiler::detail
