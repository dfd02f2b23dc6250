#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "check/reading.hpp"
#include "support/json.hpp"

namespace chika::bench {

// Google Benchmark writes NaN and Infinity, which are not JSON, for a counter that was divided by zero. They become
// null.
std::string WithoutNonFinite(std::string_view text);

// What --benchmark_out writes. Benchmarks that share a name are numbered in the order of their registration.
StoredRun ReadGoogleBenchmark(JsonValue root, Metric metric);

}  // namespace chika::bench
