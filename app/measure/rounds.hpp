// Measuring cases that are to be compared. Each runs in processes of its own, so no idle pool spins while another is
// timed, and they take turns in shuffled rounds, so a machine whose speed drifts favours none.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "measure/protocol.hpp"

namespace chika::bench {

inline constexpr uint32_t kUsualRounds = 5;

// One piece of work on several engines or thread counts. In its turn, each of its cases runs once.
struct CaseGroup {
    std::vector<Case> cases;
    // Runs one process of a case. May throw Interrupted.
    std::function<Response(const Case&)> measure;
    bool hidesSerial = false;  // the serial case is there only to give the speedups
};

// Groups that are compared with each other too, so that each round visits them all.
using GroupSweep = std::vector<CaseGroup>;

struct RoundSettings {
    uint32_t rounds = 0;    // 0: kUsualRounds, or fewer for a slow group
    uint32_t attempts = 3;  // at a turn, while the machine is busy; the last one stands
    // Asked before and after each turn that uses several threads. Not set: there is no guard.
    std::function<bool()> machineIsFree{};
    // Lets a group stop before the last round.
    std::function<bool(std::span<const Case>)> hasEnough = [](std::span<const Case>) { return false; };
    // Before each process: the part of the whole that is done, and what comes next.
    std::function<void(double done, const Case& next)> progress = [](double, const Case&) {};
};

// Appends the cases in the order given, with process n of each from round n. If interrupted, keeps the cases that have
// samples and marks the results. Throws InputError if a process refuses its request.
void MeasureInRounds(std::vector<GroupSweep> sweeps, const RoundSettings& settings, Results& results);

}  // namespace chika::bench
