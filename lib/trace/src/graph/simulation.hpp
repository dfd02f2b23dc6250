#pragma once

#include <chika/trace/predict.hpp>

#include "graph/work_graph.hpp"

namespace chika::trace::detail {

// A part of a task's work, where and when the simulation ran it.
struct SimulatedStep {
    TimeRange range;
    uint32_t thread;  // as in ReadyQueues
    TaskIndex task;
    StepIndex step;
};

struct SimulatedRun {
    Prediction totals;
    std::map<int64_t, int64_t> frames;  // each one's simulated time, by its recorded start
};

// The threads that could run jobs in the middle of that range, at least 1.
uint32_t ThreadsIn(const Trace& trace, TimeRange range);

// If `steps` is given, each step is added to it.
SimulatedRun Simulate(const Trace& trace, const WorkGraph& graph, const Machine& machine, const SchedulerCosts& costs,
                      std::vector<SimulatedStep>* steps = nullptr);

}  // namespace chika::trace::detail
