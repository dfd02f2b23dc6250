#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "measure/point.hpp"
#include "measure/rounds.hpp"

namespace chika::bench {

struct ScenarioSettings {
    std::vector<std::string> engines;
    std::vector<uint32_t> threads;  // empty: what the scenario says, or else `defaultThreads`
    uint32_t defaultThreads = 1;
    Effort effort{};
    Calibration calibration;
};

// The thread counts at which a point runs on that engine.
std::vector<uint32_t> ThreadCounts(const Point& point, std::string_view engine, const ScenarioSettings& settings);

// Returns a sweep for each file, with a group for each point. Every group includes the serial engine. `ask` runs one
// process. `points` and `settings` must outlive the result.
std::vector<GroupSweep> ScenarioCases(std::span<const Point> points, const ScenarioSettings& settings,
                                      const std::function<Response(const Request&, double timeoutNs)>& ask);

}  // namespace chika::bench
