#include "advice/adviser.hpp"

namespace chika::trace::detail {
namespace {

// Returns the loop's tail: the time from when the first thread ran out of chunks until the loop ended. A chunk that was
// long only because it waited for the other chunks' lock leaves no tail.
int64_t TailNs(const Adviser& adviser, JobIndex loop) {
    const Trace& trace = adviser.trace;
    std::map<ThreadIndex, int64_t> lastEndsNs;
    for (const SliceIndex slice : trace.jobSlices[loop])
        lastEndsNs[trace.slices[slice].thread] = trace.slices[slice].endNs;
    if (lastEndsNs.size() < adviser.threads) return adviser.TaskTimes(loop).maxNs;
    int64_t tailNs = 0;
    for (const auto& [thread, endNs] : lastEndsNs) tailNs = std::max(tailNs, trace.jobs[loop].finishNs - endNs);
    return tailNs;
}

// If the slowest chunk is a different one each time, the machine delayed it, and its items are not to blame.
bool OneChunkIsMostlyLongest(const Trace& trace, std::span<const JobIndex> loops) {
    std::map<uint32_t, size_t> timesLongest;
    for (const JobIndex loop : loops) {
        const auto durationOf = [&](SliceIndex slice) { return trace.slices[slice].DurationNs(); };
        const uint32_t chunk = trace.slices[std::ranges::max(trace.jobSlices[loop], {}, durationOf)].chunk;
        if (++timesLongest[chunk] * 2 > loops.size()) return true;
    }
    return false;
}

}  // namespace

void CheckFineLoops(Adviser& adviser) {
    constexpr size_t kFewestChunks = 50;
    // In multiples of what it costs to schedule a job.
    constexpr int64_t kFineChunk = 10;
    constexpr int64_t kGoodChunk = 50;
    constexpr int64_t kSmallCostsInWork = 100;  // an overhead under 1% is not worth reporting
    const Trace& trace = adviser.trace;
    std::map<NameIndex, std::vector<int64_t>> chunksByName;
    for (JobIndex job = 0; job < trace.jobs.size(); ++job) {
        if (adviser.Graph().tasksOfJob[job].empty() || trace.jobs[job].hasAutoGrain || trace.jobs[job].isFork) continue;
        size_t chunks = 0;
        for (const SliceIndex slice : trace.jobSlices[job]) chunks += trace.slices[slice].count;
        for (const SliceIndex index : chunks >= kFewestChunks ? trace.jobSlices[job] : std::span<const SliceIndex>())
            chunksByName[adviser.NameOf(job)].push_back(trace.slices[index].DurationNs());
    }
    const int64_t jobNs = adviser.costs.jobNs;
    for (auto& [name, chunksNs] : chunksByName) {
        // Chunks that ran as one batch were claimed together, so they count as one.
        const Percentiles chunks = PercentilesOf(std::move(chunksNs));
        const int64_t costNs = static_cast<int64_t>(chunks.count) * jobNs;
        if (chunks.p90Ns > jobNs * kFineChunk || costNs < adviser.analysis.workNs / kSmallCostsInWork) continue;
        adviser.AddUnsimulated(
            {AdviceTopic::JobsTooFine, "The chunks of " + adviser.Named(name) + " are too fine.",
             FormatCount(chunks.count, "chunk") + " do " + FormatDuration(chunks.p50Ns) +
                 " of work each, at the median.",
             "Pass kAutoGrain to ParallelFor, or raise the grain until a chunk does at least " +
                 FormatDuration(jobNs * kGoodChunk) + '.',
             trace.names[name],
             "The gain cannot be predicted, since recording such a chunk takes longer than claiming it."},
            costNs / adviser.threads);
    }
}

void CheckUnevenLoops(Adviser& adviser) {
    // A suspect's longest chunk takes over a twelfth of a frame, and its tail over a sixteenth.
    constexpr int64_t kLongChunksInFrame = 12;
    constexpr int64_t kTailsInFrame = 16;
    // With fewer chunks than threads even equal chunks leave threads idle. Otherwise one must stand out by this factor.
    constexpr int64_t kLeastUnevenness = 2;
    const Trace& trace = adviser.trace;
    const int64_t unitNs = adviser.HasFrames() ? adviser.frames.MedianNs() : adviser.analysis.busyNs;
    std::map<NameIndex, AffectedJobs> byName;
    for (JobIndex job = 0; job < trace.jobs.size(); ++job) {
        if (trace.jobs[job].kind != JobKind::Loop || trace.jobs[job].priority == JobPriority::Low) continue;
        const Percentiles chunks = adviser.TaskTimes(job);
        if (chunks.count >= adviser.threads && chunks.maxNs < chunks.p50Ns * kLeastUnevenness) continue;
        if (chunks.maxNs <= unitNs / kLongChunksInFrame || adviser.IsExplained(adviser.NameOf(job)) ||
            TailNs(adviser, job) < unitNs / kTailsInFrame)
            continue;
        byName[adviser.NameOf(job)].Add(job, chunks.maxNs);
    }
    const auto hasTimesOffCpu = [](const Thread& thread) { return !thread.offCpu.empty(); };
    for (const auto& [name, affected] : Heaviest(std::move(byName))) {
        if (std::ranges::none_of(trace.threads, hasTimesOffCpu) && !OneChunkIsMostlyLongest(trace, affected.jobs))
            continue;
        const Gain gain = adviser.TrySpreading(affected);
        if (!gain.IsAtLeast(kLeastGain) || !adviser.IsRecurringOrLarge(gain)) continue;
        const JobIndex worst =
            std::ranges::max(affected.jobs, {}, [&](JobIndex job) { return adviser.TaskTimes(job).maxNs; });
        const Percentiles chunks = adviser.TaskTimes(worst);
        const Job& loop = trace.jobs[worst];
        adviser.MarkExplained(name);
        adviser.Add(
            {AdviceTopic::UnevenChunks, "Threads stand idle while a long chunk of " + adviser.Named(name) + " runs.",
             "Where it is worst, the longest of " + FormatCount(chunks.count, "chunk") + " takes " +
                 FormatDuration(chunks.maxNs) + " and the median " + FormatDuration(chunks.p50Ns) + '.',
             loop.isFork ? "Split the longest of its callables."
             : loop.hasAutoGrain
                 ? "Split the heavy items, or put them first."
                 : "Pass kAutoGrain to ParallelFor, or lower the grain. If one item is that long, split the item.",
             trace.names[name]},
            gain);
    }
}

}  // namespace chika::trace::detail
