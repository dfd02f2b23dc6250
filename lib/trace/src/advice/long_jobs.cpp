// Long jobs that no frame needs, but that take a thread which the frame does need.
#include "advice/adviser.hpp"

namespace chika::trace::detail {
namespace {

Advice AdviceOn(const Adviser& adviser, NameIndex name, int64_t longestNs, size_t frames, bool isMainThread) {
    const std::string longest = FormatDuration(longestNs);
    const std::string count = FormatCount(frames, "frame");
    return {isMainThread ? AdviceTopic::LongJobOnMainThread : AdviceTopic::LongJobOnWorker,
            isMainThread ? "The main thread runs " + adviser.Named(name) + " while it waits for other jobs."
                         : adviser.Named(name) + " takes a worker that the frame needs.",
            isMainThread ? "It picked that job up in " + count + ", for up to " + longest +
                               ", and could not go on until it had ended."
                         : "It runs for up to " + longest + ", and slowed " + count + " that did not wait for it.",
            "Schedule it with JobTarget::Background, which runs on an extra thread below the frame.",
            adviser.trace.names[name]};
}

void CheckJobsOn(Adviser& adviser, std::span<const JobIndex> jobs, bool isMainThread) {
    // Work that shares the workers with the frames slows each frame a little. That is often intended, so it is reported
    // only if the gain is large.
    constexpr double kLeastGainOnWorkers = 0.2;
    const Trace& trace = adviser.trace;
    std::map<NameIndex, AffectedJobs> byName;
    for (const JobIndex job : jobs) byName[adviser.NameOf(job)].Add(job, adviser.TaskTimes(job).maxNs);
    for (const auto& [name, affected] : Heaviest(std::move(byName))) {
        if (adviser.IsExplained(name)) continue;
        Adviser::FrameSet frames;
        for (const JobIndex job : affected.jobs)
            frames.merge(
                adviser.FramesDuring({trace.StartNs(trace.jobs[job]), trace.slices[trace.jobs[job].lastSlice].endNs}));
        // If the job causes hitches, judge it by those alone. The other frames that it overlaps would dilute the gain.
        const auto isHitch = [&](uint32_t place) { return adviser.frames.IsHitch(adviser.frames.all[place]); };
        if (static_cast<size_t>(std::ranges::count_if(frames, isHitch)) * 2 >= adviser.FramesOf(affected.jobs).size())
            std::erase_if(frames, std::not_fn(isHitch));
        const auto moveToBackground = [&, name = name](WorkGraph& graph) {
            for (auto& [job, placement] : graph.placements) {
                if (adviser.NameOf(job) == name) placement.first = JobTarget::Background;
            }
        };
        // The simulation may put a delay into one frame where the recording spread it over several. The median would
        // then be a frame that gains nothing.
        const Gain gain = adviser.Try(frames, moveToBackground, Adviser::Average::Mean);
        if (!gain.IsAtLeast(isMainThread ? kLeastGain : kLeastGainOnWorkers)) continue;
        adviser.MarkExplained(name);
        adviser.Add(AdviceOn(adviser, name, affected.longestNs, gain.frames, isMainThread), gain);
    }
}

}  // namespace

void CheckUnawaitedJobs(Adviser& adviser) {
    CheckJobsOn(adviser, adviser.Unawaited().onMain, /*isMainThread=*/true);
    CheckJobsOn(adviser, adviser.Unawaited().onWorkers, /*isMainThread=*/false);
}

}  // namespace chika::trace::detail
