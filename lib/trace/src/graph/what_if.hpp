// Hypothetical changes to a work graph, whose effect a simulation can then predict.
#pragma once

#include <chika/trace/predict.hpp>

#include "graph/work_graph.hpp"

#include <functional>

namespace chika::trace::detail {

// These throw TraceError if nothing in the graph has those names.
void ApplySpeedup(const Trace& trace, const Speedup& speedup, WorkGraph& graph);
void DropDependency(const Trace& trace, const NamedDependency& dependency, WorkGraph& graph);

// Like DropDependency, but the jobs that follow the dependent still wait for the prerequisite. In a JobGraph, the
// nodes on either side of the dependency also lose their order wherever `areIndependent` says that they share no data.
using Independence = std::function<bool(WorkGraph::NamePair)>;
void RelaxDependency(const Trace& trace, WorkGraph::NamePair names, const Independence& areIndependent,
                     WorkGraph& graph);

// Removes all contention for the locks of that name, including the time that a releasing thread spent waking a waiter.
void FreeLocks(const Trace& trace, NameIndex name, int64_t wakeNs, WorkGraph& graph);

// Redistributes each job's work into that many equal chunks, which any thread may run.
void SpreadEvenly(const Trace& trace, std::span<const JobIndex> jobs, uint32_t chunks, WorkGraph& graph);

int64_t WorkOf(const WorkGraph& graph, TaskIndex task);

// The long jobs that no thread was waiting for when they started, grouped by the kind of thread that ran them. The
// scheduler keeps such a job off the main thread once it has learnt the job's name, so a simulation leaves each on the
// kind of thread that ran it.
struct UnawaitedJobs {
    std::vector<JobIndex> onMain;
    std::vector<JobIndex> onWorkers;
};
UnawaitedJobs PlaceUnawaitedJobs(const Trace& trace, WorkGraph& graph);

// Builds the graph that predictions simulate, with the changes in `options` applied.
WorkGraph GraphToPredict(const Trace& trace, const PredictOptions& options, UnawaitedJobs* unawaited = nullptr);

}  // namespace chika::trace::detail
