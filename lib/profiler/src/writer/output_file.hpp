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

// Gives the sink a trace in that format. Returns why it could not, or nothing.
using TraceSource = std::function<std::string(TraceFormat, const ByteSink&)>;

ProfilerResult WriteToStream(const TraceSource& source, std::ostream& stream, FileForm form);
// The file is replaced whole or not at all.
ProfilerResult ReplaceFile(const TraceSource& source, const std::filesystem::path& path);

// Call this straight after a stream has failed, with errno cleared before.
std::string ReasonForStreamFailure();
std::string CannotWrite(const std::filesystem::path& path, std::string_view reason);

}  // namespace chika::profiler::detail
