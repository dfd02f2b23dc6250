// Writes a capture that has been read, or a part of it. Not for programs: it changes without notice.
#pragma once

#include <chika/profiler/detail/capture_index.hpp>
#include <chika/profiler/write_trace.hpp>

namespace chika::profiler::detail {

struct CapturePart {
    const CaptureIndex& capture;
    TimeSpan range{};
    WindowSizes sizes{};
    std::function<void(double shareDone)> progress{};
};

// These behave like TryWriteTrace.
ProfilerResult WriteCapture(const CapturePart& part, const std::filesystem::path& path);
ProfilerResult WriteCapture(const CapturePart& part, std::ostream& stream, TraceFormat format);

}  // namespace chika::profiler::detail
