// Our workloads as Google Benchmark's benchmarks, with its flags and reporters.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "measure/point.hpp"

namespace chika::bench {

struct GbenchSettings {
    std::vector<std::string> engines;
    std::vector<uint32_t> threads;  // empty: what the scenario says, or else `defaultThreads`
    uint32_t defaultThreads = 1;
    Calibration calibration;
};

// Takes Google Benchmark's own flags. Throws InputError for any other.
void StartGbench(std::span<const std::string> flags);

void RegisterMicrobenchmarks(const GbenchSettings& settings);
// Returns a sentence for each case that its engine cannot run.
std::vector<std::string> RegisterScenarios(std::span<const Point> points, const GbenchSettings& settings);

// False if a benchmark failed. Throws InputError if the filter leaves none.
bool RunGbench(const GbenchSettings& settings);

}  // namespace chika::bench
