#include "graph/work_graph.hpp"

#include <chika/trace/analysis.hpp>

#include "graph/thread_tasks.hpp"

namespace chika::trace::detail {
namespace {

// A frame that overran its period is followed by almost no pause, and says nothing about the period. Pauses shorter
// than this are therefore ignored.
constexpr int64_t kShortestPauseNs = 100'000;

int64_t FramePeriodNs(const Trace& trace, TimeRange range) {
    std::vector<int64_t> periodsNs;
    for (const int64_t endNs : trace.frameEnds) {
        const auto next = std::lower_bound(trace.frameMarks.begin(), trace.frameMarks.end(), endNs);
        if (next == trace.frameMarks.begin() || next == trace.frameMarks.end() || !range.Contains(*next)) continue;
        if (*next - endNs >= kShortestPauseNs) periodsNs.push_back(*next - *(next - 1));
    }
    return PercentilesOf(std::move(periodsNs)).p50Ns;
}

}  // namespace

void IndexTasks(const Trace& trace, WorkGraph& graph) {
    std::vector<IndexLists::Pair> pairs;
    std::vector<IndexLists::Pair> destructions;
    for (TaskIndex task = 0; task < graph.tasks.size(); ++task) {
        const JobIndex job = graph.tasks[task].job;
        if (job == kNone) continue;
        (graph.tasks[task].destroysCaptures ? destructions : pairs).emplace_back(job, task);
        // A parent that ran before the range is still held open by its children in it.
        for (JobIndex each = job; each != kNone && !graph.takesPart[each]; each = trace.jobs[each].parent) {
            graph.takesPart[each] = true;
        }
    }
    const auto chunkOf = [&](TaskIndex task) {
        return trace.slices[graph.steps[graph.tasks[task].firstStep].slice].chunk;
    };
    std::stable_sort(pairs.begin(), pairs.end(), [&](const IndexLists::Pair& a, const IndexLists::Pair& b) {
        return a.first != b.first ? a.first < b.first : chunkOf(a.second) < chunkOf(b.second);
    });
    graph.tasksOfJob = IndexLists(trace.jobs.size(), pairs);
    graph.destructionsOfJob = IndexLists(trace.jobs.size(), destructions);
}

WorkGraph BuildRecordedGraph(const Trace& trace, TimeRange range, Purpose purpose) {
    WorkGraph graph;
    graph.purpose = purpose;
    graph.takesPart.resize(trace.jobs.size());
    graph.framePeriodNs = FramePeriodNs(trace, range);
    graph.cancelledByCall.resize(trace.jobs.size());
    for (const CounterSignal& signal : trace.signals)
        graph.cancelledByCall[signal.counter] = trace.jobs[signal.counter].kind != JobKind::Counter;
    AddTasksOfThreads(trace, range, graph);
    IndexTasks(trace, graph);
    return graph;
}

void SplitMergedChunks(const Trace& trace, WorkGraph& graph) {
    // The scheduler hands out no piece much shorter than kShortestPieceNs, and kMostPieces is enough for 64 threads.
    constexpr int64_t kShortestPieceNs = 5000;
    constexpr int64_t kMostPieces = 256;
    const size_t recorded = graph.tasks.size();
    for (TaskIndex index = 0; index < recorded; ++index) {
        const Task task = graph.tasks[index];
        Step step = graph.steps[task.firstStep];
        // Where in the range a lock was taken or a job was scheduled is not known, so such a task stays whole.
        if (task.job == kNone || step.next != kNone || step.then != Step::Then::Nothing) continue;
        const int64_t pieces =
            std::min({int64_t{trace.slices[step.slice].count}, step.workNs / kShortestPieceNs, kMostPieces});
        if (pieces < 2) continue;
        step.workNs /= pieces;
        graph.steps[task.firstStep].workNs -= step.workNs * (pieces - 1);
        for (int64_t piece = 1; piece < pieces; ++piece) {
            const auto added = static_cast<StepIndex>(graph.steps.size());
            graph.steps.push_back(step);
            graph.tasks.push_back({task.job, task.thread, added, added});
        }
    }
    if (graph.tasks.size() != recorded) IndexTasks(trace, graph);
}

WorkGraph BuildWorkGraph(const Trace& trace, TimeRange range, Purpose purpose) {
    WorkGraph graph = BuildRecordedGraph(trace, range, purpose);
    SplitMergedChunks(trace, graph);
    return graph;
}

std::vector<bool> HoldsKeptAcrossWaits(const Trace& trace, const WorkGraph& graph) {
    std::vector<bool> kept(trace.lockHolds.size(), true);
    if (kept.empty()) return kept;
    std::set<uint32_t> sinceLastWait;
    for (const Task& task : graph.tasks) {
        sinceLastWait.clear();
        for (StepIndex index = task.firstStep; index != kNone; index = graph.steps[index].next) {
            const Step& step = graph.steps[index];
            if (step.then == Step::Then::Lock) sinceLastWait.insert(step.object);
            if (step.then == Step::Then::Wait || step.then == Step::Then::Follow) sinceLastWait.clear();
            if (step.then == Step::Then::Unlock && sinceLastWait.erase(step.object) != 0) kept[step.object] = false;
        }
    }
    return kept;
}

bool HeldBack(const Trace& trace, const WorkGraph& graph, JobIndex producer, JobIndex consumer) {
    const SliceIndex first = trace.jobs[consumer].firstSlice;
    if (graph.cancelledByCall[consumer]) return false;
    // A skipped job gets its slice only after its captures are destroyed.
    if (first == kNone) return !graph.destructionsOfJob[consumer].empty();
    const Slice& slice = trace.slices[first];
    if (!trace.fromProfiler) return trace.jobs[producer].finishNs <= (slice.neverRan ? slice.endNs : slice.startNs);
    // A recorded dependency is trusted over the timestamps, because two cores' clocks may disagree. The exception is a
    // job that never ran and ended before its prerequisite, since its Cancel may not have been recorded.
    const bool isKnown = trace.jobs[consumer].submitNs >= trace.complete.startNs;
    return !slice.neverRan || trace.jobs[producer].finishNs <= slice.endNs + (isKnown ? kClockSlackNs : 0);
}

bool IsLaterNode(const Trace& trace, JobIndex index) {
    const Job& job = trace.jobs[index];
    const bool wasReadyAtOnce =
        !job.submitUnknown && job.submitNs == job.readyNs && job.submitThread == job.readyThread;
    return wasReadyAtOnce && job.parent != kNone && !trace.prerequisites[index].empty();
}

bool IsSubmittedForRun(const Trace& trace, JobIndex index) {
    const Job& job = trace.jobs[index];
    return IsLaterNode(trace, index) || (job.isGraphNode && job.parent != kNone && job.queue == JobQueue::Direct);
}

}  // namespace chika::trace::detail
