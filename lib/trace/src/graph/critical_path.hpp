#pragma once

#include <chika/trace/analysis.hpp>

#include "graph/work_graph.hpp"

namespace chika::trace::detail {

// Returns the critical path that leads to the end of `endThread`. If there is no such thread, or if it waits for no job
// in a trace from another tool, returns the longest path of all.
std::vector<PathStep> FindCriticalPath(const Trace& trace, const WorkGraph& graph, ThreadIndex endThread);

}  // namespace chika::trace::detail
