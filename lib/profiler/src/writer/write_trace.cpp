#include <chika/profiler/detail/failure.hpp>
#include <chika/profiler/write_trace.hpp>

#include "writer/output_file.hpp"
#include "writer/trace_document.hpp"

#include <stdexcept>

namespace chika::profiler {
namespace detail {
namespace {

TraceSource SourceOf(const CapturePart& part) {
    return [&part](TraceFormat format, const ByteSink& sink) {
        return format == TraceFormat::Compact ? part.capture.Save(part.range, sink) : WriteTraceDocument(part, sink);
    };
}

TraceSource SourceOf(const CaptureSnapshot& snapshot) {
    return [&snapshot](TraceFormat format, const ByteSink& sink) {
        if (format == TraceFormat::ChromeJson) return WriteTraceDocument({IndexOf(snapshot)}, sink);
        CompactEncoder encoder(sink);
        encoder.EncodeAll(snapshot);
        encoder.End();
        return std::string();
    };
}

void ThrowIfFailed(const ProfilerResult& result) {
    if (!result) ThrowOrAbort(std::runtime_error(result.error));
}

}  // namespace

ProfilerResult WriteCapture(const CapturePart& part, const std::filesystem::path& path) {
    return ReplaceFile(SourceOf(part), path);
}

ProfilerResult WriteCapture(const CapturePart& part, std::ostream& stream, TraceFormat format) {
    return WriteToStream(SourceOf(part), stream, {format});
}

}  // namespace detail

ProfilerResult TryWriteTrace(const CaptureSnapshot& snapshot, std::ostream& stream, TraceFormat format) noexcept {
    return detail::ResultOf([&] { return detail::WriteToStream(detail::SourceOf(snapshot), stream, {format}); });
}

ProfilerResult TryWriteTrace(const CaptureSnapshot& snapshot, const std::filesystem::path& path) noexcept {
    return detail::ResultOf([&] { return detail::ReplaceFile(detail::SourceOf(snapshot), path); });
}

void WriteTrace(const CaptureSnapshot& snapshot, std::ostream& stream) {
    WriteTrace(snapshot, stream, TraceFormat::ChromeJson);
}

void WriteTrace(const CaptureSnapshot& snapshot, std::ostream& stream, TraceFormat format) {
    detail::ThrowIfFailed(detail::WriteToStream(detail::SourceOf(snapshot), stream, {format}));
}

void WriteTrace(const CaptureSnapshot& snapshot, const std::filesystem::path& path) {
    detail::ThrowIfFailed(TryWriteTrace(snapshot, path));
}

}  // namespace chika::profiler
