#include "graph/what_if.hpp"

#include <chika/trace/detail/text.hpp>

#include "analysis/frame_list.hpp"

#include <cmath>
#include <deque>

namespace chika::trace::detail {
namespace {

NameIndex FindName(const Trace& trace, std::string_view name) {
    return static_cast<NameIndex>(std::ranges::find(trace.names, name) - trace.names.begin());
}

// Returns what each job depends on besides its prerequisites and children: the jobs that it waits for, and the jobs
// that submit or signal it.
IndexLists OtherNeeds(const Trace& trace, const WorkGraph& graph) {
    std::vector<IndexLists::Pair> pairs;
    for (const Task& task : graph.tasks) {
        for (StepIndex index = task.firstStep; task.job != kNone && index != kNone; index = graph.steps[index].next) {
            const Step& step = graph.steps[index];
            if (step.then == Step::Then::Wait) pairs.emplace_back(task.job, step.object);
            if (step.then == Step::Then::Submit || step.then == Step::Then::Signal)
                pairs.emplace_back(step.object, task.job);
        }
    }
    return {trace.jobs.size(), pairs};
}

// Returns, for each job, the end time of the first of these waits that depends on it, or INT64_MAX if none does.
std::vector<int64_t> NeededByNs(const Trace& trace, const WorkGraph& graph, std::span<const Step* const> waits) {
    const IndexLists otherNeeds = OtherNeeds(trace, graph);
    std::vector<int64_t> neededNs(trace.jobs.size(), INT64_MAX);
    for (const Step* wait : waits) {
        for (std::vector<JobIndex> open{wait->object}; !open.empty();) {
            const JobIndex job = open.back();
            open.pop_back();
            if (neededNs[job] != INT64_MAX) continue;
            neededNs[job] = wait->atNs;
            for (const JobIndex before : trace.prerequisites[job]) {
                if (!graph.dropped.contains({trace.jobs[before].name, trace.jobs[job].name})) open.push_back(before);
            }
            for (const IndexLists* lists : {&trace.children, &otherNeeds}) {
                open.insert(open.end(), (*lists)[job].begin(), (*lists)[job].end());
            }
        }
    }
    return neededNs;
}

// Pumping and polling never wait: if the job is not ready, a later frame tries again. So where either met work that no
// frame needs, the thread's wait is removed. A wait counts as a poll if it found a job of an earlier frame ended.
void DropPumpsAndPolls(const Trace& trace, const FrameList& frames, std::vector<JobIndex> unawaited, WorkGraph& graph) {
    std::vector<bool> follows(trace.jobs.size());
    for (const JobIndex job : unawaited) follows[job] = true;
    while (!unawaited.empty()) {
        const JobIndex job = unawaited.back();
        unawaited.pop_back();
        for (const JobIndex dependent : trace.dependents[job]) {
            if (!follows[dependent]) unawaited.push_back(dependent);
            follows[dependent] = true;
        }
    }
    for (Step& step : graph.steps) {
        if (step.then != Step::Then::Wait || !follows[step.object]) continue;
        const auto frameOf = [&](int64_t ns) {
            return std::ranges::upper_bound(frames.all, ns, {}, &TimeRange::startNs);
        };
        if (step.isPump || (step.foundEnded && frameOf(trace.jobs[step.object].submitNs) < frameOf(step.atNs)))
            step.then = Step::Then::Nothing;
    }
}

// Calls `visit(prerequisite, dependent)` for each dependency in the graph between jobs of those names.
template <class Visit>
void ForEachDependency(const Trace& trace, const WorkGraph& graph, WorkGraph::NamePair names, Visit visit) {
    for (JobIndex job = 0; job < trace.jobs.size(); ++job) {
        if (!graph.takesPart[job] || trace.jobs[job].name != names.second) continue;
        for (const JobIndex before : trace.prerequisites[job]) {
            if (trace.jobs[before].name == names.first) visit(before, job);
        }
    }
}

// A JobGraph leaves out each edge that others imply. So when one edge is removed, the orders that it implied must be
// added as edges of their own, unless `mayOverlap` says that the two nodes need no order.
template <class MayOverlap>
void KeepImpliedOrders(const Trace& trace, JobIndex before, JobIndex after, MayOverlap mayOverlap, WorkGraph& graph) {
    constexpr size_t kMostPairs = 256;  // beyond this, the remaining pairs keep their order
    std::set<std::pair<JobIndex, JobIndex>> seen;
    for (std::deque<std::pair<JobIndex, JobIndex>> freed{{before, after}}; !freed.empty(); freed.pop_front()) {
        const auto consider = [&](JobIndex earlier, JobIndex later) {
            if (!graph.takesPart[earlier] || !graph.takesPart[later] || !seen.emplace(earlier, later).second) return;
            if (seen.size() <= kMostPairs && mayOverlap(earlier, later)) {
                freed.emplace_back(earlier, later);
            } else {
                graph.added.emplace(earlier, later);
            }
        };
        const auto [earlier, later] = freed.front();
        for (const JobIndex prerequisite : trace.prerequisites[earlier]) consider(prerequisite, later);
        for (const JobIndex dependent : trace.dependents[later]) consider(earlier, dependent);
    }
}

}  // namespace

void ApplySpeedup(const Trace& trace, const Speedup& speedup, WorkGraph& graph) {
    if (!(speedup.factor >= 0.001))
        throw TraceError("the speedup of " + Quote(speedup.name) + " must be at least 0.001");
    const NameIndex name = FindName(trace, speedup.name);
    bool found = false;
    for (Step& step : graph.steps) {
        if (step.name != name || step.slice == kNone) continue;
        step.workNs = std::llround(std::min(static_cast<double>(step.workNs) / speedup.factor, 2e18));
        found = true;
    }
    if (!found) throw TraceError("no job, or scope outside jobs, is named " + Quote(speedup.name) + " in this range");
}

void DropDependency(const Trace& trace, const NamedDependency& dependency, WorkGraph& graph) {
    const std::pair names(FindName(trace, dependency.prerequisite), FindName(trace, dependency.dependent));
    graph.dropped.insert(names);
    bool found = false;
    ForEachDependency(trace, graph, names, [&](JobIndex before, JobIndex after) {
        found = true;
        if (!trace.jobs[after].isGraphNode) return;
        KeepImpliedOrders(trace, before, after, [&](JobIndex earlier, JobIndex) { return earlier == before; }, graph);
    });
    if (found) return;
    throw TraceError("no job named " + Quote(dependency.dependent) + " has " + Quote(dependency.prerequisite) +
                     " as a prerequisite in this range");
}

void RelaxDependency(const Trace& trace, WorkGraph::NamePair names, const Independence& areIndependent,
                     WorkGraph& graph) {
    const auto mayOverlap = [&](JobIndex earlier, JobIndex later) {
        return areIndependent({trace.jobs[earlier].name, trace.jobs[later].name});
    };
    bool isInGraphs = true;
    ForEachDependency(trace, graph, names, [&](JobIndex before, JobIndex after) {
        isInGraphs &= trace.jobs[after].isGraphNode;
        if (trace.jobs[after].isGraphNode) KeepImpliedOrders(trace, before, after, mayOverlap, graph);
    });
    // A graph's run waits for all its nodes. Elsewhere, code may wait for the dependent alone and count on both jobs.
    (isInGraphs ? graph.dropped : graph.movedToEnd).insert(names);
}

void FreeLocks(const Trace& trace, NameIndex name, int64_t wakeNs, WorkGraph& graph) {
    graph.freeLock = name;
    std::vector<int64_t> waitStartsNs;
    std::vector<int64_t> waitEndsNs;
    for (const Slice& slice : trace.slices) {
        if (slice.kind != SliceKind::LockWait || slice.name != name) continue;
        waitStartsNs.push_back(slice.startNs);
        waitEndsNs.push_back(slice.endNs);
    }
    std::ranges::sort(waitStartsNs);
    std::ranges::sort(waitEndsNs);

    // Waking a waiter takes a system call, which makes the step after the release longer than usual. That extra time is
    // removed too.
    std::vector<Step*> afterWaking;
    std::map<NameIndex, std::vector<int64_t>> usualNs;
    for (const Step& step : graph.steps) {
        if (step.then != Step::Then::Unlock || step.next == kNone ||
            trace.locks[trace.lockHolds[step.object].lock] != name)
            continue;
        Step& next = graph.steps[step.next];
        const auto countUpTo = [&](const std::vector<int64_t>& times) {
            return std::ranges::upper_bound(times, step.atNs) - times.begin();
        };
        countUpTo(waitStartsNs) > countUpTo(waitEndsNs) ? afterWaking.push_back(&next)
                                                        : usualNs[next.name].push_back(next.workNs);
    }
    std::map<NameIndex, int64_t> medianNs;
    for (auto& [owner, times] : usualNs) medianNs[owner] = PercentilesOf(std::move(times)).p50Ns;
    for (Step* step : afterWaking)
        step->workNs -= std::max<int64_t>(std::min(step->workNs - medianNs[step->name], wakeNs), 0);
}

int64_t WorkOf(const WorkGraph& graph, TaskIndex task) {
    int64_t workNs = 0;
    for (StepIndex step = graph.tasks[task].firstStep; step != kNone; step = graph.steps[step].next)
        workNs += graph.steps[step].workNs;
    return workNs;
}

void SpreadEvenly(const Trace& trace, std::span<const JobIndex> jobs, uint32_t chunks, WorkGraph& graph) {
    for (const JobIndex job : jobs) {
        const std::span<const TaskIndex> tasks = graph.tasksOfJob[job];
        if (tasks.empty()) continue;
        int64_t workNs = 0;
        for (const TaskIndex task : tasks) {
            for (StepIndex step = graph.tasks[task].firstStep; step != kNone; step = graph.steps[step].next) {
                workNs += std::exchange(graph.steps[step].workNs, 0);
            }
        }
        const Task first = graph.tasks[tasks[0]];
        const Step chunk{
            .workNs = workNs / chunks, .name = trace.jobs[job].name, .slice = graph.steps[first.firstStep].slice};
        for (uint32_t added = 0; added < chunks; ++added) {
            const auto step = static_cast<StepIndex>(graph.steps.size());
            graph.steps.push_back(chunk);
            graph.tasks.push_back({job, first.thread, step, step});
        }
        graph.placements[job] = {JobTarget::AnyWorker, trace.jobs[job].priority};
    }
    IndexTasks(trace, graph);
}

UnawaitedJobs PlaceUnawaitedJobs(const Trace& trace, WorkGraph& graph) {
    constexpr int64_t kLongJobsInFrame = 4;  // a job is long from a quarter of the median frame
    const FrameList frames(trace);
    if (frames.all.empty() || !trace.fromProfiler) return {};
    std::vector<JobIndex> longJobs;
    std::vector<JobIndex> unawaited;
    std::vector<const Step*> waits;
    std::vector<const Step*> otherThreadsWaits;
    for (TaskIndex index = 0; index < graph.tasks.size(); ++index) {
        const Task& task = graph.tasks[index];
        if (task.job == kNone) {
            for (StepIndex step = task.firstStep; step != kNone; step = graph.steps[step].next) {
                if (graph.steps[step].then == Step::Then::Wait && !graph.steps[step].isPump)
                    (task.thread == trace.frameThread ? waits : otherThreadsWaits).push_back(&graph.steps[step]);
            }
        } else if (const Job& job = trace.jobs[task.job]; job.target == JobTarget::Background) {
            unawaited.push_back(task.job);
        } else if (job.target != JobTarget::MainThread && job.target != JobTarget::AttachedThread &&
                   job.kind == JobKind::Plain && WorkOf(graph, index) >= frames.MedianNs() / kLongJobsInFrame) {
            longJobs.push_back(task.job);
        }
    }

    UnawaitedJobs found;
    const std::vector<int64_t> neededNs = NeededByNs(trace, graph, longJobs.empty() ? decltype(waits){} : waits);
    const std::vector<int64_t> neededByOthersNs =
        NeededByNs(trace, graph, longJobs.empty() ? decltype(waits){} : otherThreadsWaits);
    const bool hadWorkers = std::ranges::count(trace.threads, ThreadRole::Worker, &Thread::role) > 0;
    for (const JobIndex index : longJobs) {
        const Job& job = trace.jobs[index];
        const Slice& first = trace.slices[job.firstSlice];
        // It belongs to a frame if a wait that needs it ends in the frame in which it started.
        const auto frame = std::ranges::upper_bound(frames.all, first.startNs, {}, &TimeRange::endNs);
        if (frame == frames.all.end() || neededNs[index] <= frame->endNs) continue;
        if (neededByOthersNs[index] <= job.finishNs + frames.MedianNs()) continue;
        if (graph.placements.contains(index)) continue;
        const bool onMain = hadWorkers && graph.dropped.empty() && trace.threads[first.thread].role == ThreadRole::Main;
        (onMain ? found.onMain : found.onWorkers).push_back(index);
        unawaited.push_back(index);
        graph.placements[index] = {onMain ? JobTarget::MainThread : JobTarget::WorkerOnly, job.priority};
    }
    DropPumpsAndPolls(trace, frames, std::move(unawaited), graph);
    return found;
}

WorkGraph GraphToPredict(const Trace& trace, const PredictOptions& options, UnawaitedJobs* unawaited) {
    WorkGraph graph = BuildWorkGraph(trace, options.range.value_or(DefaultRange(trace)), Purpose::Timing);
    UnawaitedJobs found = PlaceUnawaitedJobs(trace, graph);
    if (unawaited != nullptr) *unawaited = std::move(found);
    for (const Speedup& speedup : options.speedups) ApplySpeedup(trace, speedup, graph);
    for (const NamedDependency& dependency : options.without) DropDependency(trace, dependency, graph);
    // A long job that no wait needs any more is left to the workers.
    if (!options.without.empty()) PlaceUnawaitedJobs(trace, graph);
    return graph;
}

}  // namespace chika::trace::detail
