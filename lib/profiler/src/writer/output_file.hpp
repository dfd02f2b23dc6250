// Puts a trace's bytes into a stream or a file.
#pragma once

#include <chika/profiler/detail/compact_encoder.hpp>
#include <chika/profiler/write_trace.hpp>

namespace chika::profiler::detail {

struct FileForm {
    TraceFormat format = TraceFormat::ChromeJson;
    bool isGzipped = false;

    bool operator==(const FileForm&) const = default;
};

FileForm FormOf(const std::filesystem::path& path);

// Writes a trace in that format to the sink. Returns an error message, which is empty on success.
using TraceSource = std::function<std::string(TraceFormat, const ByteSink&)>;

ProfilerResult WriteToStream(const TraceSource& source, std::ostream& stream, FileForm form);
// Replaces the file atomically, so a failure leaves an existing file unchanged.
ProfilerResult ReplaceFile(const TraceSource& source, const std::filesystem::path& path);

// Call this straight after a stream has failed, with errno cleared before.
std::string ReasonForStreamFailure();
std::string CannotWrite(const std::filesystem::path& path, std::string_view reason);

}  // namespace chika::profiler::detail
