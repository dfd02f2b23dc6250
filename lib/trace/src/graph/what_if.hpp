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

// The long jobs that no thread was waiting for when they started, by the kind of thread that ran them. The scheduler
// keeps such a job from the main thread once it knows its name, so a simulation leaves each where it ran.
struct UnawaitedJobs {
    std::vector<JobIndex> onMain;
    std::vector<JobIndex> onWorkers;
};
UnawaitedJobs PlaceUnawaitedJobs(const Trace& trace, WorkGraph& graph);

// The graph for predictions, with all that the options change.
WorkGraph GraphToPredict(const Trace& trace, const PredictOptions& options, UnawaitedJobs* unawaited = nullptr);

}  // namespace chika::trace::detail
