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

// Writes the compact format if the file name ends in ".chika", and Chrome Trace Event JSON otherwise. Add ".gz" to
// either name to compress the file. It is replaced atomically, so a failure leaves an existing file unchanged.
void WriteTrace(const CaptureSnapshot& snapshot, const std::filesystem::path& path);
ProfilerResult TryWriteTrace(const CaptureSnapshot& snapshot, const std::filesystem::path& path) noexcept;

}  // namespace chika::profiler
