// Measuring cases that are to be compared. Each runs in processes of its own, so no idle pool spins while another is
// timed, and they take turns in shuffled rounds, so a machine whose speed drifts favours none.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "measure/point.hpp"

namespace chika::bench {

inline constexpr uint32_t kUsualProcesses = 5;

struct TurnSettings {
    std::vector<std::string> engines;
    std::vector<uint32_t> threads;  // empty: what the scenario says, or else `defaultThreads`
    uint32_t defaultThreads = 1;
    uint32_t processes = 0;  // for each case; 0: kUsualProcesses, or fewer if they are slow
    Effort effort;
    Calibration calibration;
};

struct TurnHooks {
    // Runs one process. May throw Interrupted.
    std::function<Response(const Request&, double timeoutNs)> ask;
    // Before each process: the part of the whole that is done, and what comes next.
    std::function<void(double done, const Case& next)> progress = [](double, const Case&) {};
};

// The thread counts at which a point runs.
std::vector<uint32_t> ThreadCounts(const Point& point, const TurnSettings& settings);

// Appends the cases in the order of points, engines and threads. The serial engine always takes turns too, to give the
// speedups, but is a case only if asked for. If interrupted, keeps the cases that have samples and marks the results.
// Throws InputError if a process refuses its request.
void MeasureInTurns(std::span<const Point> points, const TurnSettings& settings, const TurnHooks& hooks,
                    Results& results);

}  // namespace chika::bench
