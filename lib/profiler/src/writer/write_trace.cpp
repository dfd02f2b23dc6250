#include <chika/profiler/detail/compact_format.hpp>
#include <chika/profiler/detail/failure.hpp>
#include <chika/profiler/write_trace.hpp>

#include "platform/clock.hpp"
#include "writer/trace_document.hpp"

#include <cerrno>
#include <fstream>
#include <memory>
#include <stdexcept>
#include <system_error>

#ifdef CHIKA_HAS_ZLIB
#define ZLIB_CONST
#include <zlib.h>
#endif

namespace chika::profiler {
namespace detail {
namespace {

namespace fs = std::filesystem;

ProfilerResult StateOf(const std::ostream& stream) {
    if (stream) return {};
    return {errno != 0 ? std::generic_category().message(errno) : "the stream failed"};
}

void WriteFormatted(const CaptureSnapshot& snapshot, TraceFormat format, const TextSink& sink) {
    if (format == TraceFormat::ChromeJson) return WriteTraceDocument(snapshot, sink);
    CompactEncoder().Encode(snapshot, sink);
    sink(CompactEnding());
}

#ifdef CHIKA_HAS_ZLIB
ProfilerResult WriteGzipped(const CaptureSnapshot& snapshot, TraceFormat format, const TextSink& sink) {
    z_stream gzip{};
    constexpr int kGzipWindow = MAX_WBITS + 16;
    if (deflateInit2(&gzip, Z_BEST_SPEED, Z_DEFLATED, kGzipWindow, 8, Z_DEFAULT_STRATEGY) != Z_OK)
        return {kOutOfMemory};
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
    WriteFormatted(snapshot, format, [&](std::string_view text) { pack(text, Z_NO_FLUSH); });
    pack({}, Z_FINISH);
    return {};
}
#else
ProfilerResult WriteGzipped(const CaptureSnapshot&, TraceFormat, const TextSink&) {
    return {"ChikaJobs was built without zlib; use a name that does not end in .gz"};
}
#endif

struct FileForm {
    TraceFormat format;
    bool gzipped = false;
};

FileForm FormFor(const fs::path& path) {
    const bool gzipped = path.extension() == ".gz" || path.extension() == ".GZ";
    const fs::path extension = (gzipped ? path.stem() : path).extension();
    return {extension == ".chika" || extension == ".CHIKA" ? TraceFormat::Compact : TraceFormat::ChromeJson, gzipped};
}

ProfilerResult WriteToStream(const CaptureSnapshot& snapshot, std::ostream& stream, FileForm form) {
    ProfilerResult result;
    const TextSink sink = [&](std::string_view text) {
        errno = 0;
        if (result) result = StateOf(stream.write(text.data(), static_cast<std::streamsize>(text.size())));
    };
    if (!form.gzipped) {
        WriteFormatted(snapshot, form.format, sink);
    } else if (ProfilerResult packing = WriteGzipped(snapshot, form.format, sink); !packing) {
        return packing;
    }
    return result ? StateOf(stream.flush()) : result;
}

ProfilerResult WriteToFile(const CaptureSnapshot& snapshot, const fs::path& path, FileForm form) {
    errno = 0;
    std::ofstream file(path, std::ios::binary);
    if (!file) return StateOf(file);
    if (ProfilerResult result = WriteToStream(snapshot, file, form); !result) return result;
    file.close();
    return StateOf(file);
}

ProfilerResult ReplaceFile(const CaptureSnapshot& snapshot, const fs::path& path) {
    std::error_code error;
    // A pipe or a device is written to, not replaced.
    if (fs::exists(path, error) && !fs::is_regular_file(path, error)) return WriteToFile(snapshot, path, FormFor(path));

    const fs::path target = fs::is_symlink(path, error) ? fs::weakly_canonical(path, error) : path;
    if (target.empty() && error) return {error.message()};
    const fs::path draft = target.parent_path() / (".trace-" + std::to_string(ReadTicks()) + ".tmp");
    ProfilerResult result = ResultOf([&] { return WriteToFile(snapshot, draft, FormFor(path)); });
    if (result) {
        fs::rename(draft, target, error);
        if (error) result = {error.message()};
    }
    if (!result) fs::remove(draft, error);
    return result;
}

void ThrowIfFailed(const ProfilerResult& result) {
    if (!result) ThrowOrAbort(std::runtime_error(result.error));
}

}  // namespace
}  // namespace detail

ProfilerResult TryWriteTrace(const CaptureSnapshot& snapshot, std::ostream& stream, TraceFormat format) noexcept {
    return detail::ResultOf([&] { return detail::WriteToStream(snapshot, stream, {format}); });
}

ProfilerResult TryWriteTrace(const CaptureSnapshot& snapshot, const std::filesystem::path& path) noexcept {
    return detail::ResultOf([&] {
        ProfilerResult result = detail::ReplaceFile(snapshot, path);
        const std::u8string name = path.u8string();
        if (!result) result.error = "cannot write " + std::string(name.begin(), name.end()) + ": " + result.error;
        return result;
    });
}

void WriteTrace(const CaptureSnapshot& snapshot, std::ostream& stream) {
    WriteTrace(snapshot, stream, TraceFormat::ChromeJson);
}

void WriteTrace(const CaptureSnapshot& snapshot, std::ostream& stream, TraceFormat format) {
    detail::ThrowIfFailed(detail::WriteToStream(snapshot, stream, {format}));
}

void WriteTrace(const CaptureSnapshot& snapshot, const std::filesystem::path& path) {
    detail::ThrowIfFailed(TryWriteTrace(snapshot, path));
}

}  // namespace chika::profiler
