#include "advice/adviser.hpp"

#include <chika/trace/unfinished.hpp>

#include <numeric>

namespace chika::trace {
namespace detail {
namespace {

// Returns the median wake-up latency: the time from a job becoming ready until a sleeping thread starts it. Returns 0
// if there are too few samples.
int64_t RecordedWakeNs(const Trace& trace) {
    constexpr size_t kFewestWakeUps = 10;
    std::vector<int64_t> delaysNs;
    for (size_t index = 1; index < trace.slices.size(); ++index) {
        const Slice& sleep = trace.slices[index - 1];
        const Slice& next = trace.slices[index];
        if (sleep.kind != SliceKind::Sleep || next.kind != SliceKind::Job || next.thread != sleep.thread) continue;
        const int64_t readyNs = trace.jobs[next.job].readyNs;
        if (TimeRange{sleep.startNs, sleep.endNs}.Contains(readyNs)) delaysNs.push_back(next.startNs - readyNs);
    }
    return delaysNs.size() < kFewestWakeUps ? 0 : PercentilesOf(std::move(delaysNs)).p50Ns;
}

SchedulerCosts WithRecordedWake(const Trace& trace, SchedulerCosts costs) {
    costs.wakeNs = std::max(costs.wakeNs, RecordedWakeNs(trace));
    return costs;
}

std::string RemedyForStall(const UnfinishedWork& work) {
    if (work.stallIsCycle) return "Remove one of those waits, dependencies or locks.";
    const Unfinished& cause = work.all[work.stallCause];
    switch (cause.state) {
        case UnfinishedState::Counter:
            return "Find the code path on which " + Quote(cause.name) + " is not signalled, such as an error path.";
        case UnfinishedState::ReadyForMainThread: return "Call PumpMainThreadJobs on the main thread, or Wait there.";
        case UnfinishedState::Thread:
        case UnfinishedState::Running: return "Look at " + Quote(cause.name) + " in a debugger.";
        default: return "JobSystem::DescribeWaits shows the same chain in the running program.";
    }
}

}  // namespace

Adviser::Adviser(const Trace& recorded, const Analysis& figures, const SchedulerCosts& given)
    : trace(recorded),
      analysis(figures),
      frames(recorded),
      threads(ThreadsIn(recorded, figures.range)),
      costs(WithRecordedWake(recorded, given)),
      m_graph(GraphToPredict(recorded, {.range = figures.range}, &m_unawaited)) {
    const auto& all = frames.all;
    m_firstFrame = static_cast<uint32_t>(
        std::ranges::lower_bound(all, analysis.range.startNs, {}, &TimeRange::startNs) - all.begin());
    m_endFrame =
        static_cast<uint32_t>(std::ranges::upper_bound(all, analysis.range.endNs, {}, &TimeRange::endNs) - all.begin());
    // A program's first frame has cold caches, and the scheduler has learnt nothing yet.
    if (m_firstFrame == 0 && m_endFrame > 1) m_firstFrame = 1;
}

Gain Adviser::Try(const FrameSet& inQuestion, const std::function<void(WorkGraph&)>& remedy, Average average) {
    if (HasFrames() && inQuestion.empty()) return {};
    if (!m_asItWas) m_asItWas = Simulate(trace, m_graph, {{threads}}, costs);
    WorkGraph changed = m_graph;
    remedy(changed);
    SimulatedRun after = Simulate(trace, changed, {{threads}}, costs);
    if (!HasFrames()) {
        const int64_t gainNs = m_asItWas->totals.busyNs - after.totals.busyNs;
        return {m_asItWas->totals.busyNs, gainNs, 1, 0, gainNs};
    }

    Gain gain{.frames = inQuestion.size(), .inMedianFrameNs = m_asItWas->totals.frameNs - after.totals.frameNs};
    std::vector<int64_t> befores;
    std::vector<int64_t> gains;
    for (const uint32_t place : inQuestion) {
        const TimeRange frame = frames.all[place];
        befores.push_back(m_asItWas->frames[frame.startNs]);
        gains.push_back(befores.back() - after.frames[frame.startNs]);
        // Without a budget, a frame that is slow only because the machine was busy is no reason to rank higher.
        const int64_t tookNs = frames.budgetNs > 0 ? frame.DurationNs() : std::min(frame.DurationNs(), befores.back());
        const int64_t overNs = frames.IsHitch(frame) ? tookNs - frames.AllowedNs() : 0;
        gain.inHitchesNs += std::max<int64_t>(std::min(gains.back(), overNs), 0);
    }
    const auto averageOf = [&](std::vector<int64_t> timesNs) {
        if (average == Average::Median) return PercentilesOf(std::move(timesNs)).p50Ns;
        const int64_t count = std::ssize(timesNs);
        return std::transform_reduce(timesNs.begin(), timesNs.end(), int64_t{0}, std::plus(),
                                     [&](int64_t ns) { return ns / count; });
    };
    gain.beforeNs = averageOf(std::move(befores));
    gain.ns = averageOf(std::move(gains));
    return gain;
}

Gain Adviser::TrySpreading(const AffectedJobs& affected) {
    constexpr uint32_t kChunksForEachThread = 16;
    constexpr uint32_t kMostThreads = 64;
    const uint32_t chunks = std::min(threads, kMostThreads) * kChunksForEachThread;
    return Try(FramesOf(affected.jobs), [&](WorkGraph& graph) { SpreadEvenly(trace, affected.jobs, chunks, graph); });
}

bool Adviser::IsRecurringOrLarge(const Gain& gain) const {
    constexpr size_t kFramesForEachWithProblem = 5;
    constexpr size_t kFewestRepeats = 2;
    // A repeated gain must be a third of the median frame. One that occurs only once must be a whole frame.
    constexpr int64_t kRepeatedGainsInFrame = 3;
    return gain.frames * kFramesForEachWithProblem >= FramePlaces().size() ||
           gain.ns >= frames.MedianNs() / (gain.frames >= kFewestRepeats ? kRepeatedGainsInFrame : 1);
}

void Adviser::Add(Advice advice, const Gain& gain) {
    if (advice.gain.empty()) {
        advice.gainNs = gain.ns;
        advice.gain = std::string("That would cut ") + (HasFrames() ? "such a frame" : "the run") + " from " +
                      FormatDuration(gain.beforeNs) + " to " + FormatDuration(gain.beforeNs - gain.ns) +
                      " (simulated on " + FormatCount(threads, "thread") + ", without preemption).";
    }
    m_found.push_back({std::move(advice), gain});
}

void Adviser::AddUnsimulated(Advice advice, int64_t costNs) {
    const int64_t eachNs = costNs / std::max<int64_t>(std::ssize(FramePlaces()), 1);
    m_found.push_back({std::move(advice), {.inMedianFrameNs = eachNs}});
}

bool Adviser::HasFound(AdviceTopic topic) const {
    return std::ranges::any_of(m_found, [&](const Found& found) { return found.advice.topic == topic; });
}

std::vector<Advice> Adviser::TakeRanked() {
    // The saving in hitches ranks first. A remedy that helps every frame also shortens the hitches a little, but the
    // remedy for their actual cause shortens them more.
    std::ranges::stable_sort(m_found, std::greater(), [](const Found& found) {
        return std::tuple(found.gain.inHitchesNs, found.gain.inMedianFrameNs, found.gain.TotalNs());
    });
    std::vector<Advice> advice;
    advice.reserve(m_found.size());
    for (Found& found : m_found) advice.push_back(std::move(found.advice));
    return advice;
}

Adviser::FrameSet Adviser::FramesDuring(TimeRange range) const {
    FrameSet places;
    const auto first = std::ranges::upper_bound(frames.all, range.startNs, {}, &TimeRange::endNs) - frames.all.begin();
    for (uint32_t place = std::max(static_cast<uint32_t>(first), m_firstFrame);
         place < m_endFrame && frames.all[place].startNs < range.endNs; ++place)
        places.insert(place);
    return places;
}

uint32_t Adviser::FrameOf(JobIndex job) const {
    const uint32_t place = frames.FrameAt(trace.StartNs(trace.jobs[job]));
    return place >= m_firstFrame && place < m_endFrame ? place : kNone;
}

Adviser::FrameSet Adviser::FramesOf(std::span<const JobIndex> jobs) const {
    FrameSet places;
    for (const JobIndex job : jobs) places.insert(FrameOf(job));
    places.erase(kNone);
    return places;
}

Percentiles Adviser::TaskTimes(JobIndex job) const {
    std::vector<int64_t> timesNs;
    for (const TaskIndex task : m_graph.tasksOfJob[job]) timesNs.push_back(WorkOf(m_graph, task));
    return PercentilesOf(std::move(timesNs));
}

}  // namespace detail

std::vector<Advice> Advise(const Trace& trace, const Analysis& analysis, const SchedulerCosts& costs) {
    using namespace detail;
    if (const UnfinishedWork work = FindUnfinished(trace);
        !work.stall.empty() && analysis.range.endNs > work.stalledSinceNs) {
        return {{AdviceTopic::Stalled,
                 "The program has stalled for " + FormatDuration(trace.durationNs - work.stalledSinceNs) + '.',
                 work.stall, RemedyForStall(work), work.all[work.stallCause].name}};
    }
    if (!trace.fromProfiler || analysis.names.empty() || !WhyDisturbed(trace, analysis).empty()) return {};
    Adviser adviser(trace, analysis, costs);
    CheckFineLoops(adviser);
    if (adviser.threads > 1) {
        CheckUnawaitedJobs(adviser);
        CheckLocks(adviser);
        CheckUnevenLoops(adviser);
        CheckChains(adviser);
    }
    if (analysis.tasks > 0) CheckWholeRun(adviser);
    return adviser.TakeRanked();
}

}  // namespace chika::trace
