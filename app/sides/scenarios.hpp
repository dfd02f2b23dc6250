#pragma once

#include <span>
#include <string>
#include <vector>

#include "measure/point.hpp"
#include "scenario/parameters.hpp"
#include "sides/sides.hpp"

namespace chika::bench {

// One case of a check. It points into the lists that it was matched from.
struct CheckedCase {
    BothSides<const Point*> points;
    std::string engine;
    std::optional<uint32_t> threads;  // not set: as each side's scenario says, or else the default
};

// Pairs the points that differ in nothing but the parameters in `apart`, which the sides set for themselves.
std::vector<BothSides<const Point*>> MatchPoints(const BothSides<std::vector<Point>>& points,
                                                 std::span<const Sweep> apart);

struct ScenarioCheck {
    BothSides<std::string> programs;  // each must implement the protocol in measure/protocol.hpp
    std::vector<CheckedCase> cases;
    uint32_t defaultThreads = 1;
    Calibration calibration;
};

// Adds a finding for each case that matches Comparison::only. Throws InputError if a program cannot be started. May
// also throw Interrupted.
void CheckScenarios(const ScenarioCheck& check, const CheckSettings& settings, Comparison& comparison);

}  // namespace chika::bench
