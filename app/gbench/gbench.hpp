// Runs our workloads under Google Benchmark, with its flags and reporters.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "measure/scenario_cases.hpp"

namespace chika::bench {

// Takes Google Benchmark's own flags. Throws InputError for any other.
void StartGbench(std::span<const std::string> flags);

void RegisterMicrobenchmarks(const ScenarioSettings& settings);
// Returns a sentence for each case that its engine cannot run.
std::vector<std::string> RegisterScenarios(std::span<const Point> points, const ScenarioSettings& settings);

// False if a benchmark failed. Throws InputError if the filter leaves none.
bool RunGbench(const ScenarioSettings& settings);

}  // namespace chika::bench
