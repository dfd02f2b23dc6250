#pragma once

#include <chika/profiler/capture.hpp>

#include <filesystem>
#include <iosfwd>

namespace chika::profiler {

// Writes Chrome Trace Event JSON. Throws std::runtime_error if the stream fails.
void WriteTrace(const CaptureSnapshot& snapshot, std::ostream& stream);

// The same, gzipped if the name ends in ".gz". The file is replaced whole or not at all.
void WriteTrace(const CaptureSnapshot& snapshot, const std::filesystem::path& path);

}  // namespace chika::profiler
