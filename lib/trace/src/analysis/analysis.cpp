#include "analysis/analyze_range.hpp"
#include "analysis/load.hpp"
#include "graph/critical_path.hpp"
#include "pauses.hpp"
#include "sweep.hpp"

namespace chika::trace {
namespace detail {
namespace {

std::vector<LockTimes> TimesByLock(const Trace& trace, Window window, Samples& samples) {
    if (trace.locks.empty()) return {};
    std::map<NameIndex, LockTimes> byName;
    for (const LockHold& hold : trace.lockHolds) {
        const int64_t heldNs = hold.range.Within(window.own).DurationNs();
        if (heldNs == 0) continue;
        const NameIndex name = trace.locks[hold.lock];
        byName[name].holds += window.Owns(hold.range.Within(window.whole).startNs) ? 1 : 0;
        byName[name].heldNs += heldNs;
        samples.heldNs[{name, trace.HolderOf(hold)}] += heldNs;
    }
    for (const Slice& slice : trace.slices) {
        if (slice.kind != SliceKind::LockWait) continue;
        const int64_t fromNs = slice.resumes == kNone ? slice.startNs : trace.slices[slice.resumes].endNs;
        const TimeRange waited = TimeRange{fromNs, slice.endNs}.Within(window.whole);
        if (waited.DurationNs() == 0 || !window.Owns(waited.endNs)) continue;
        byName[slice.name].waits += slice.resumes == kNone ? 1 : 0;
        byName[slice.name].waitedNs += waited.DurationNs();
    }
    std::vector<LockTimes> locks;
    locks.reserve(byName.size());
    for (auto& [name, times] : byName) locks.emplace_back(std::move(times)).name = name;
    RankLocks(locks, samples);
    return locks;
}

void CountJobs(const Trace& trace, Window window, const WorkGraph& graph, Analysis& analysis) {
    // What ran in an earlier window was counted there.
    const auto ranEarlier = [&](SliceIndex index) {
        const Slice& slice = trace.slices[index];
        return window.own.startNs != window.whole.startNs && slice.startNs < window.own.startNs &&
               slice.endNs > window.whole.startNs;
    };
    for (JobIndex job = 0; job < trace.jobs.size(); ++job) {
        if (graph.tasksOfJob[job].empty() || trace.slices[trace.jobs[job].firstSlice].neverRan) continue;
        analysis.jobs += std::ranges::any_of(trace.jobSlices[job], ranEarlier) ? 0 : 1;
        for (const TaskIndex task : graph.tasksOfJob[job]) {
            const SliceIndex first = graph.steps[graph.tasks[task].firstStep].slice;
            const SliceIndex before = trace.slices[first].resumes;
            analysis.tasks += ranEarlier(first) || (before != kNone && ranEarlier(before)) ? 0 : 1;
        }
    }
}

void AddGraphFigures(const Trace& trace, Window window, ThreadIndex pathThread, Analysis& analysis) {
    WorkGraph graph = BuildRecordedGraph(trace, analysis.range, Purpose::Timing);
    CountJobs(trace, window, graph, analysis);
    SplitMergedChunks(trace, graph);
    analysis.otherBlockedNs = graph.otherBlockedNs;
    analysis.criticalPath = FindCriticalPath(trace, graph, pathThread);
    for (PathStep& step : analysis.criticalPath) {
        analysis.criticalPathNs += step.workNs;
        step.startNs = trace.slices[step.slice].startNs;
        step.jobNumber = step.job == kNone ? kNone : trace.jobs[step.job].number;
    }
}

}  // namespace

void RankLocks(std::vector<LockTimes>& locks, const Samples& samples) {
    for (LockTimes& lock : locks) {
        int64_t longestNs = 0;
        for (auto held = samples.heldNs.lower_bound({lock.name, ""});
             held != samples.heldNs.end() && held->first.first == lock.name; ++held) {
            if (held->second > longestNs) lock.holder = held->first.second;
            longestNs = std::max(longestNs, held->second);
        }
    }
    std::ranges::stable_sort(locks, std::greater(), &LockTimes::waitedNs);
}

Analysis AnalyzeWindow(const Trace& trace, Window window, ThreadIndex pathThread, Samples& samples) {
    const TimeRange range = window.own;
    Analysis analysis;
    analysis.range = range;
    analysis.wallNs = analysis.busyNs = range.DurationNs();
    const std::vector<TimeRange> pauses = PausesIn(trace, range);
    for (const TimeRange pause : pauses) analysis.busyNs -= pause.DurationNs();
    for (ThreadIndex index = 0; index < trace.threads.size(); ++index) {
        const Thread& thread = trace.threads[index];
        if (thread.rows.empty() && thread.role == ThreadRole::Other && !trace.isWindow) continue;
        // Jobs that run through a pause are work all the same.
        const ThreadTimes all = MeasureThread(trace, index, range);
        analysis.threads.push_back(pauses.empty() ? all : MeasureThread(trace, index, range, pauses));
        analysis.workNs += all.runningNs;
        analysis.blockedNs += all.blockedNs;
        analysis.preemptedNs += all.preemptedNs;
    }
    for (const Steal& steal : trace.steals) analysis.steals += window.Owns(steal.timeNs) ? 1 : 0;
    for (const Job& job : trace.jobs) {
        const int64_t waitNs = trace.QueueWaitNs(job);
        if (waitNs != kNoTime && window.Owns(trace.StartNs(job))) samples.queueWaitsNs.push_back(waitNs);
    }
    analysis.queueWait = PercentilesOf(samples.queueWaitsNs);
    analysis.names = TimesByName(trace, window, samples);
    analysis.locks = TimesByLock(trace, window, samples);
    AddGraphFigures(trace, window, pathThread, analysis);
    return analysis;
}

Analysis AnalyzeRange(const Trace& trace, TimeRange range, ThreadIndex pathThread) {
    Samples samples;
    Analysis analysis = AnalyzeWindow(trace, {range, range}, pathThread, samples);
    analysis.load = MeasureLoad(trace, range);
    return analysis;
}

}  // namespace detail

TimeRange DefaultRange(const Trace& trace) {
    const TimeRange whole = trace.activity.Within(trace.complete);
    return whole.DurationNs() == 0 ? trace.activity : whole;
}

Analysis Analyze(const Trace& trace, std::optional<TimeRange> range) {
    return detail::AnalyzeRange(trace, range.value_or(DefaultRange(trace)), trace.frameThread);
}

}  // namespace chika::trace
