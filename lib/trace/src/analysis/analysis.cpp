#include "analysis/analyze_range.hpp"
#include "analysis/load.hpp"
#include "graph/critical_path.hpp"
#include "pauses.hpp"
#include "sweep.hpp"

namespace chika::trace {
namespace detail {
namespace {

Percentiles QueueWaitsOfJobsStartedIn(const Trace& trace, TimeRange range) {
    std::vector<int64_t> waitsNs;
    for (const Job& job : trace.jobs) {
        const int64_t waitNs = trace.QueueWaitNs(job);
        if (waitNs != kNoTime && range.Contains(trace.StartNs(job))) waitsNs.push_back(waitNs);
    }
    return PercentilesOf(std::move(waitsNs));
}

std::vector<LockTimes> TimesByLock(const Trace& trace, TimeRange range) {
    if (trace.locks.empty()) return {};
    std::map<NameIndex, LockTimes> byName;
    std::map<std::pair<NameIndex, std::string_view>, int64_t> heldByHolder;
    for (const LockHold& hold : trace.lockHolds) {
        const int64_t heldNs = hold.range.Within(range).DurationNs();
        if (heldNs == 0) continue;
        const NameIndex name = trace.locks[hold.lock];
        ++byName[name].holds;
        byName[name].heldNs += heldNs;
        heldByHolder[{name, trace.HolderOf(hold)}] += heldNs;
    }
    for (const Slice& slice : trace.slices) {
        if (slice.kind != SliceKind::LockWait) continue;
        const int64_t fromNs = slice.resumes == kNone ? slice.startNs : trace.slices[slice.resumes].endNs;
        const int64_t waitedNs = TimeRange{fromNs, slice.endNs}.Within(range).DurationNs();
        if (waitedNs == 0) continue;
        byName[slice.name].waits += slice.resumes == kNone ? 1 : 0;
        byName[slice.name].waitedNs += waitedNs;
    }
    std::map<NameIndex, int64_t> longestNs;
    for (const auto& [key, heldNs] : heldByHolder) {
        if (heldNs <= longestNs[key.first]) continue;
        longestNs[key.first] = heldNs;
        byName[key.first].holder = key.second;
    }
    std::vector<LockTimes> locks;
    locks.reserve(byName.size());
    for (auto& [name, times] : byName) locks.emplace_back(std::move(times)).name = name;
    std::ranges::stable_sort(locks, std::greater(), &LockTimes::waitedNs);
    return locks;
}

void AddGraphFigures(const Trace& trace, ThreadIndex pathThread, Analysis& analysis) {
    const WorkGraph graph = BuildWorkGraph(trace, analysis.range);
    for (JobIndex job = 0; job < trace.jobs.size(); ++job) {
        const size_t tasks = graph.tasksOfJob[job].size();
        if (tasks == 0 || trace.slices[trace.jobs[job].firstSlice].neverRan) continue;
        ++analysis.jobs;
        analysis.tasks += tasks;
    }
    analysis.otherBlockedNs = graph.otherBlockedNs;
    analysis.criticalPath = FindCriticalPath(trace, graph, pathThread);
    for (const PathStep& step : analysis.criticalPath) analysis.criticalPathNs += step.workNs;
}

}  // namespace

Analysis AnalyzeRange(const Trace& trace, TimeRange range, ThreadIndex pathThread) {
    Analysis analysis;
    analysis.range = range;
    analysis.wallNs = analysis.busyNs = range.DurationNs();
    const std::vector<TimeRange> pauses = PausesIn(trace, range);
    for (const TimeRange pause : pauses) analysis.busyNs -= pause.DurationNs();
    for (ThreadIndex index = 0; index < trace.threads.size(); ++index) {
        const Thread& thread = trace.threads[index];
        if (thread.rows.empty() && thread.role == ThreadRole::Other) continue;
        // Jobs that run through a pause are work all the same.
        const ThreadTimes all = MeasureThread(trace, index, range);
        analysis.threads.push_back(pauses.empty() ? all : MeasureThread(trace, index, range, pauses));
        analysis.workNs += all.runningNs;
        analysis.blockedNs += all.blockedNs;
        analysis.preemptedNs += all.preemptedNs;
    }
    for (const Steal& steal : trace.steals) analysis.steals += range.Contains(steal.timeNs) ? 1 : 0;
    analysis.load = MeasureLoad(trace, range);
    analysis.queueWait = QueueWaitsOfJobsStartedIn(trace, range);
    analysis.names = TimesByName(trace, range);
    analysis.locks = TimesByLock(trace, range);
    AddGraphFigures(trace, pathThread, analysis);
    return analysis;
}

}  // namespace detail

TimeRange DefaultRange(const Trace& trace) {
    const TimeRange whole = trace.activity.Within(trace.complete);
    return whole.DurationNs() == 0 ? trace.activity : whole;
}

Analysis Analyze(const Trace& trace, std::optional<TimeRange> range) {
    return detail::AnalyzeRange(trace, range.value_or(DefaultRange(trace)), kNone);
}

}  // namespace chika::trace
