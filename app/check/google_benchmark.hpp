#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "check/reading.hpp"
#include "support/json.hpp"

namespace chika::bench {

// Replaces NaN and Infinity with null. They are not valid JSON, but Google Benchmark writes them for a counter that was
// divided by zero.
std::string WithoutNonFinite(std::string_view text);

// Reads the JSON that --benchmark_out writes. Benchmarks that share a name are numbered in order of registration.
StoredRun ReadGoogleBenchmark(JsonValue root, Metric metric);

}  // namespace chika::bench
