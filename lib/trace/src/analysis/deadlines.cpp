#include "analysis/frame_list.hpp"
#include "sweep.hpp"

namespace chika::trace {

DeadlineReport CheckDeadline(const Trace& trace, const Deadline& deadline, TimeRange range) {
    DeadlineReport report{deadline};
    const auto name = static_cast<NameIndex>(std::ranges::find(trace.names, deadline.name) - trace.names.begin());
    ThreadIndex worstThread = kNone;
    const auto add = [&](TimeRange run, ThreadIndex thread, bool hasEnded) {
        const bool isMissed = run.DurationNs() > deadline.limitNs;
        if (!range.Contains(run.endNs) || (!hasEnded && !isMissed)) return;
        ++report.runs;
        report.missed += isMissed ? 1 : 0;
        if (run.DurationNs() > report.worst.DurationNs()) std::tie(report.worst, worstThread) = std::pair(run, thread);
    };
    for (const Job& job : trace.jobs) {
        if (job.name != name || job.outcome == JobOutcome::Cancelled) continue;
        const int64_t startNs = job.submitNs != kNoTime ? job.submitNs : trace.StartNs(job);
        const bool hasEnded = job.outcome != JobOutcome::Unfinished && job.lastSlice != kNone;
        const ThreadIndex thread = job.lastSlice != kNone ? trace.slices[job.lastSlice].thread : job.submitThread;
        if (startNs != kNoTime) add({startNs, hasEnded ? job.finishNs : trace.complete.endNs}, thread, hasEnded);
    }
    for (SliceIndex index = 0; index < trace.slices.size(); ++index) {
        const Slice& slice = trace.slices[index];
        if (slice.kind != SliceKind::Scope || slice.name != name || slice.parked) continue;
        add({trace.slices[detail::FirstStretchOf(trace, index)].startNs, slice.endNs}, slice.thread, !slice.cutEnd);
    }
    if (report.missed > 0 && worstThread != kNone) {
        const std::vector<HoldStep> chain = detail::HoldChain(trace, report.worst, worstThread);
        report.cause = detail::ClauseFor(trace, detail::SumHoldSteps(trace, chain).at(0));
    }
    return report;
}

}  // namespace chika::trace
