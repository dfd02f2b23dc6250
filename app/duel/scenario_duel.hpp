#pragma once

#include <span>
#include <string>
#include <vector>

#include "duel/duel.hpp"
#include "measure/point.hpp"
#include "scenario/parameters.hpp"

namespace chika::bench {

// One case of a check. It points into the lists that it was matched from.
struct Bout {
    BothSides<const Point*> points;
    std::string engine;
    std::optional<uint32_t> threads;  // not set: as each side's scenario says, or else the default
};

// Pairs the points that differ in nothing but the parameters in `apart`, which the sides set for themselves.
std::vector<BothSides<const Point*>> MatchPoints(const BothSides<std::vector<Point>>& points,
                                                 std::span<const Sweep> apart);

struct ScenarioDuel {
    BothSides<std::string> programs;  // each speaks measure/protocol.hpp
    std::vector<Bout> bouts;
    uint32_t defaultThreads = 1;
    Calibration calibration;
};

// Adds a finding for each bout. Throws InputError if a program cannot be started, and Interrupted.
void RunDuel(const ScenarioDuel& duel, const DuelSettings& settings, Comparison& comparison);

}  // namespace chika::bench
