#include "analysis/remedy_trials.hpp"

namespace chika::trace::detail {
namespace {

// From a job's being ready until a thread that slept then started it. 0 if that happened too seldom to tell.
int64_t RecordedWakeNs(const Trace& trace) {
    std::vector<int64_t> delaysNs;
    for (size_t index = 1; index < trace.slices.size(); ++index) {
        const Slice& sleep = trace.slices[index - 1];
        const Slice& next = trace.slices[index];
        if (sleep.kind != SliceKind::Sleep || next.kind != SliceKind::Job || next.thread != sleep.thread) continue;
        const int64_t readyNs = trace.jobs[next.job].readyNs;
        if (TimeRange{sleep.startNs, sleep.endNs}.Contains(readyNs)) delaysNs.push_back(next.startNs - readyNs);
    }
    return delaysNs.size() < 10 ? 0 : PercentilesOf(std::move(delaysNs)).p50Ns;
}

}  // namespace

RemedyTrials::RemedyTrials(const Trace& recorded, TimeRange range, const SchedulerCosts& costs)
    : trace(recorded), frames(recorded), graph(BuildWorkGraph(recorded, range)), m_costs(costs) {
    firstFrame = static_cast<uint32_t>(std::ranges::lower_bound(frames.all, range.startNs, {}, &TimeRange::startNs) -
                                       frames.all.begin());
    endFrame = static_cast<uint32_t>(std::ranges::upper_bound(frames.all, range.endNs, {}, &TimeRange::endNs) -
                                     frames.all.begin());
    const int64_t middleNs = range.startNs + range.DurationNs() / 2;
    for (const Thread& thread : trace.threads)
        threads += trace.RunsJobs(thread) && thread.life.Contains(middleNs) ? 1 : 0;
    threads = std::clamp(threads, 1U, kMaximumPredictedThreads);
    m_costs.wakeNs = std::max(m_costs.wakeNs, RecordedWakeNs(trace));
    background = PlaceBackgroundJobs(trace, graph);
}

Gain RemedyTrials::Try(const FrameSet& inQuestion, const std::function<void(WorkGraph&)>& remedy,
                       uint32_t spillFrames) {
    if (!m_asItWas) m_asItWas = Simulate(trace, graph, threads, m_costs);
    WorkGraph changed = graph;
    remedy(changed);
    SimulatedRun after = Simulate(trace, changed, threads, m_costs);
    if (!HasFrames()) return {m_asItWas->totals.busyNs, m_asItWas->totals.busyNs - after.totals.busyNs, 1};

    std::vector<int64_t> befores;
    std::vector<int64_t> gains;
    for (const uint32_t frame : inQuestion) {
        int64_t afterNs = after.frames[frames.all[frame].startNs];
        for (uint32_t later = frame + 1; later <= frame + spillFrames && later < endFrame; ++later) {
            const int64_t startNs = frames.all[later].startNs;
            if (after.frames[startNs] > m_asItWas->frames[startNs]) afterNs = std::max(afterNs, after.frames[startNs]);
        }
        befores.push_back(m_asItWas->frames[frames.all[frame].startNs]);
        gains.push_back(befores.back() - afterNs);
    }
    return {PercentilesOf(std::move(befores)).p50Ns, PercentilesOf(std::move(gains)).p50Ns, inQuestion.size()};
}

uint32_t RemedyTrials::FrameOf(JobIndex job) const {
    const uint32_t frame = frames.FrameAt(trace.StartNs(trace.jobs[job]));
    return frame >= firstFrame && frame < endFrame ? frame : kNone;
}

RemedyTrials::FrameSet RemedyTrials::FramesOf(std::span<const JobIndex> jobs) const {
    FrameSet numbers;
    for (const JobIndex job : jobs) numbers.insert(FrameOf(job));
    numbers.erase(kNone);
    return numbers;
}

}  // namespace chika::trace::detail
