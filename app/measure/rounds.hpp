// Measures cases that will be compared with each other. Each case runs in its own processes, so that no idle pool spins
// while another is timed. The cases run in shuffled rounds, so that a drift in the machine's speed favours none of
// them.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "measure/protocol.hpp"

namespace chika::bench {

inline constexpr uint32_t kUsualRounds = 5;

// One workload on several engines or thread counts. A group gets one turn in each round, in which each case runs once.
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
    uint32_t attempts = 3;  // the most tries of one turn on a busy machine; the last is always kept
    // The guard against a busy machine. It is called around each turn that uses several threads, and may be empty.
    std::function<bool()> machineIsFree{};
    // Lets a group stop before the last round.
    std::function<bool(std::span<const Case>)> hasEnough = [](std::span<const Case>) { return false; };
    // Called before each process, with the fraction of the work that is done and the case that runs next.
    std::function<void(double done, const Case& next)> progress = [](double, const Case&) {};
};

// Appends the cases to `results` in the order given. Process n of each case ran in round n. After an interrupt, it
// keeps the cases that have samples and sets Results::interrupted. Throws InputError if a process refuses its request.
void MeasureInRounds(std::vector<GroupSweep> sweeps, const RoundSettings& settings, Results& results);

}  // namespace chika::bench
