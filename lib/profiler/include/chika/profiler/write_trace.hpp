#pragma once

#include <chika/profiler/capture.hpp>

#include <filesystem>
#include <iosfwd>

namespace chika::profiler {

enum class TraceFormat : uint8_t { ChromeJson, Compact };

// Throws std::runtime_error if the stream fails.
void WriteTrace(const CaptureSnapshot& snapshot, std::ostream& stream);
void WriteTrace(const CaptureSnapshot& snapshot, std::ostream& stream, TraceFormat format);
ProfilerResult TryWriteTrace(const CaptureSnapshot& snapshot, std::ostream& stream,
                             TraceFormat format = TraceFormat::ChromeJson) noexcept;

// A name that ends in ".chika" gets the compact format, and any other Chrome Trace Event JSON. A further ".gz" gzips
// either. The file is replaced whole or not at all.
void WriteTrace(const CaptureSnapshot& snapshot, const std::filesystem::path& path);
ProfilerResult TryWriteTrace(const CaptureSnapshot& snapshot, const std::filesystem::path& path) noexcept;

}  // namespace chika::profiler
