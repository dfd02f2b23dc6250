#pragma once

#include <chika/trace/analysis.hpp>

#include "graph/work_graph.hpp"

namespace chika::trace::detail {

// The path to the end of `endThread`, if that thread waits for any job; otherwise the longest.
std::vector<PathStep> FindCriticalPath(const Trace& trace, const WorkGraph& graph, ThreadIndex endThread);

}  // namespace chika::trace::detail
