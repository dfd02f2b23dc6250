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

void ThrowIfFailed(const std::ostream& stream) {
    if (!stream) throw std::runtime_error(errno != 0 ? std::generic_category().message(errno) : "the stream failed");
}

TextSink SinkInto(std::ostream& stream) {
    return [&stream](std::string_view text) {
        errno = 0;
        ThrowIfFailed(stream.write(text.data(), static_cast<std::streamsize>(text.size())));
    };
}

#ifdef CHIKA_HAS_ZLIB
void WriteGzipped(const CaptureSnapshot& snapshot, const TextSink& sink) {
    z_stream gzip{};
    constexpr int kGzipWindow = MAX_WBITS + 16;
    if (deflateInit2(&gzip, Z_BEST_SPEED, Z_DEFLATED, kGzipWindow, 8, Z_DEFAULT_STRATEGY) != Z_OK) {
        throw std::bad_alloc();
    }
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
    WriteTraceDocument(snapshot, [&](std::string_view text) { pack(text, Z_NO_FLUSH); });
    pack({}, Z_FINISH);
}
#else
[[noreturn]] void WriteGzipped(const CaptureSnapshot&, const TextSink&) {
    throw std::runtime_error("ChikaJobs was built without zlib; use a name that does not end in .gz");
}
#endif

void WriteTraceFile(const CaptureSnapshot& snapshot, const fs::path& path, bool gzipped) {
    errno = 0;
    std::ofstream file(path, std::ios::binary);
    ThrowIfFailed(file);
    (gzipped ? WriteGzipped : WriteTraceDocument)(snapshot, SinkInto(file));
    file.close();
    ThrowIfFailed(file);
}

void ReplaceTraceFile(const CaptureSnapshot& snapshot, const fs::path& path) {
    const bool gzipped = path.extension() == ".gz" || path.extension() == ".GZ";
    // A pipe or a device is written to, not replaced.
    if (fs::exists(path) && !fs::is_regular_file(path)) return WriteTraceFile(snapshot, path, gzipped);

    const fs::path target = fs::is_symlink(path) ? fs::weakly_canonical(path) : path;
    const fs::path draft = target.parent_path() / (".trace-" + std::to_string(ReadTicks()) + ".tmp");
    try {
        WriteTraceFile(snapshot, draft, gzipped);
        fs::rename(draft, target);
    } catch (...) {
        std::error_code ignored;
        fs::remove(draft, ignored);
        throw;
    }
}

}  // namespace
}  // namespace detail

void WriteTrace(const CaptureSnapshot& snapshot, std::ostream& stream) {
    detail::WriteTraceDocument(snapshot, detail::SinkInto(stream));
    detail::ThrowIfFailed(stream.flush());
}

void WriteTrace(const CaptureSnapshot& snapshot, const std::filesystem::path& path) {
    try {
        detail::ReplaceTraceFile(snapshot, path);
    } catch (const std::runtime_error& error) {
        const std::u8string name = path.u8string();
        throw std::runtime_error("cannot write " + std::string(name.begin(), name.end()) + ": " + error.what());
    }
}

}  // namespace chika::profiler
