// Changes to a work graph, for asking what they would bring.
#pragma once

#include <chika/trace/predict.hpp>

#include "graph/work_graph.hpp"

namespace chika::trace::detail {

// These throw TraceError if nothing in the graph has those names.
void ApplySpeedup(const Trace& trace, const Speedup& speedup, WorkGraph& graph);
void DropDependency(const Trace& trace, const NamedDependency& dependency, WorkGraph& graph);

// Nobody waits for the locks of that name, and so nobody who releases one has a waiter to wake.
void FreeLocks(const Trace& trace, NameIndex name, int64_t wakeNs, WorkGraph& graph);

// Deals each job's work out again, in that many equal chunks that any thread may run.
void SpreadEvenly(const Trace& trace, std::span<const JobIndex> jobs, uint32_t chunks, WorkGraph& graph);

int64_t WorkOf(const WorkGraph& graph, TaskIndex task);

// Long jobs that the main thread could pick up in a wait that does not need them. Whether it does is chance, which a
// simulation should not throw again, so each is placed on the kind of thread that ran it.
struct BackgroundJobs {
    std::vector<JobIndex> onMain;
    std::vector<JobIndex> onWorkers;
};
BackgroundJobs PlaceBackgroundJobs(const Trace& trace, WorkGraph& graph);

}  // namespace chika::trace::detail
