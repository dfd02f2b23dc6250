#include "analysis/analyze_range.hpp"
#include "analysis/load.hpp"
#include "graph/critical_path.hpp"
#include "pauses.hpp"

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

void AddGraphFigures(const Trace& trace, ThreadIndex pathThread, Analysis& analysis) {
    const WorkGraph graph = BuildWorkGraph(trace, analysis.range);
    for (JobIndex job = 0; job < trace.jobs.size(); ++job) {
        const size_t tasks = graph.tasksOfJob[job].size();
        if (tasks == 0 || trace.slices[trace.jobs[job].firstSlice].neverRan) continue;
        ++analysis.jobs;
        analysis.tasks += tasks;
    }
    analysis.criticalPath = FindCriticalPath(trace, graph, pathThread);
    for (const PathStep& step : analysis.criticalPath) analysis.criticalPathNs += step.workNs;
}

}  // namespace

Analysis AnalyzeRange(const Trace& trace, TimeRange range, ThreadIndex pathThread) {
    Analysis analysis;
    analysis.range = range;
    analysis.wallNs = analysis.busyNs = range.DurationNs();
    for (const TimeRange pause : PausesIn(trace, range)) analysis.busyNs -= pause.DurationNs();
    for (ThreadIndex index = 0; index < trace.threads.size(); ++index) {
        const Thread& thread = trace.threads[index];
        if (thread.rows.empty() && thread.role == ThreadRole::Other) continue;
        analysis.workNs += analysis.threads.emplace_back(MeasureThread(trace, index, range)).runningNs;
    }
    for (const Steal& steal : trace.steals) analysis.steals += range.Contains(steal.timeNs) ? 1 : 0;
    analysis.load = MeasureLoad(trace, range);
    analysis.queueWait = QueueWaitsOfJobsStartedIn(trace, range);
    analysis.names = TimesByName(trace, range);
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
