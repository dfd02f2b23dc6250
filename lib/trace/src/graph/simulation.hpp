#pragma once

#include <chika/trace/predict.hpp>

#include "graph/work_graph.hpp"

namespace chika::trace::detail {

struct SimulatedRun {
    Prediction totals;
    std::map<int64_t, int64_t> frames;  // each one's simulated time, by its recorded start
};

SimulatedRun Simulate(const Trace& trace, const WorkGraph& graph, uint32_t threads, const SchedulerCosts& costs);

}  // namespace chika::trace::detail
