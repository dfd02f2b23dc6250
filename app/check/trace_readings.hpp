#pragma once

#include <optional>
#include <string>
#include <vector>

#include "check/reading.hpp"

namespace chika::bench {

// Extracts readings from a trace, with the same figures as `analyze`. They are the frame times (or the trace's length
// if it has no frames), the self time of each job name, and the total time of each scope. If there are frames, job and
// scope times are averages per frame.
//
// Returns nullopt if the file does not look like a trace. Throws InputError if the trace is invalid or incomplete.
std::optional<StoredRun> ReadTraceReadings(const std::string& path, const Comparison& wanted);

}  // namespace chika::bench
