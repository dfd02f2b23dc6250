#pragma once

#include "graph/work_graph.hpp"

namespace chika::trace::detail {

// Turns what each thread did in the range into the graph's tasks and steps.
void AddTasksOfThreads(const Trace& trace, TimeRange range, WorkGraph& graph);

}  // namespace chika::trace::detail
