#pragma once

#include <vector>

#include "check/reading.hpp"
#include "support/json.hpp"

namespace chika::bench {

// What --benchmark_out writes. A file comes from one process, so a benchmark's repetitions make one sample.
std::vector<Reading> ReadGoogleBenchmark(JsonValue root, Metric metric);

}  // namespace chika::bench
