#pragma once

#include <optional>
#include <string>
#include <vector>

#include "check/reading.hpp"

namespace chika::bench {

// From a trace: its frame times, or its length if it marks no frames, and each job name's own time and each scope's
// whole time, for each frame if there are frames. The figures are those of `analyze`. Nothing if the file is not meant
// as a trace. Throws InputError, also for a trace that is incomplete.
std::optional<StoredRun> ReadTraceReadings(const std::string& path, const Comparison& wanted);

}  // namespace chika::bench
