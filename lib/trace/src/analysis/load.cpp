#include "analysis/load.hpp"

#include "pauses.hpp"
#include "sweep.hpp"

#include <array>

namespace chika::trace::detail {
namespace {

using ThreadState = int64_t ThreadTimes::*;

// Calls `onState(stretch, state)` for all of the thread's life within the range.
template <class OnState>
void ForEachState(const Trace& trace, ThreadIndex index, TimeRange range, OnState&& onState) {
    const Thread& thread = trace.threads[index];
    // A worker that recorded nothing was asleep before the capture began, and stayed so.
    const ThreadState between = thread.role != ThreadRole::Worker ? &ThreadTimes::outsideNs
                                : thread.rows.empty()             ? &ThreadTimes::asleepNs
                                                                  : &ThreadTimes::searchingNs;
    Sweep(trace, index, range, kIgnoreSlice, kIgnoreSlice, [&](TimeRange stretch, SliceIndex innermost) {
        if (innermost == kNone) return onState(stretch.Within(thread.life), between);
        const Slice& slice = trace.slices[innermost];
        if (slice.neverRan || slice.kind == SliceKind::Summary) return onState(stretch, between);
        if (IsBlockedWait(slice)) return onState(stretch, &ThreadTimes::blockedNs);
        if (!IsWork(slice))
            return onState(stretch, slice.kind == SliceKind::Wait ? &ThreadTimes::waitingNs : &ThreadTimes::asleepNs);
        constexpr ThreadState kByCpuState[] = {&ThreadTimes::runningNs, &ThreadTimes::blockedNs,
                                               &ThreadTimes::preemptedNs};
        SplitByCpuState(thread, stretch, [&](TimeRange part, CpuState state) {
            onState(part, kByCpuState[static_cast<size_t>(state)]);
        });
    });
}

// Tracks counts that change over time, such as the number of queued jobs, and integrates them into a Load.
class Gauges {
public:
    enum Gauge : uint8_t { Threads, Running, Outside, MainRunning, Queued, QueuedForMain, Paused, Count };

    explicit Gauges(TimeRange range) : m_range(range) {}

    void Raise(Gauge gauge, TimeRange during) {
        during = during.Within(m_range);
        if (during.DurationNs() == 0) return;
        m_edges[gauge][0].push_back(during.startNs);
        m_edges[gauge][1].push_back(during.endNs);
    }

    Load Integrate() {
        for (auto& edges : m_edges) {
            for (std::vector<int64_t>& times : edges) std::stable_sort(times.begin(), times.end());
        }
        Load load;
        std::array<std::array<size_t, 2>, Count> passed{};
        for (int64_t nowNs = m_range.startNs; nowNs < m_range.endNs;) {
            int64_t nextNs = m_range.endNs;
            Levels levels{};
            for (size_t gauge = 0; gauge < Count; ++gauge) {
                for (const size_t side : {0U, 1U}) {
                    const std::vector<int64_t>& times = m_edges[gauge][side];
                    size_t& count = passed[gauge][side];
                    while (count < times.size() && times[count] <= nowNs) ++count;
                    if (count < times.size()) nextNs = std::min(nextNs, times[count]);
                }
                levels[gauge] = static_cast<int64_t>(passed[gauge][0] - passed[gauge][1]);
            }
            AddStretch(load, levels, nextNs - nowNs);
            nowNs = nextNs;
        }
        return load;
    }

private:
    using Levels = std::array<int64_t, Count>;

    static void AddStretch(Load& load, const Levels& levels, int64_t ns) {
        if (levels[Paused] > 0 || levels[Running] + levels[Queued] == 0) return;
        const int64_t idle = std::max<int64_t>(levels[Threads] - levels[Running] - levels[Outside], 0);
        // A main-thread job that merely awaits the next pump holds nobody up.
        const int64_t behindMain = levels[MainRunning] > 0 ? levels[QueuedForMain] : 0;
        const int64_t starved = std::min(idle, levels[Queued] + behindMain);
        load.activeNs += ns;
        load.capacityNs += ns * levels[Threads];
        load.runningNs += ns * levels[Running];
        load.outsideNs += ns * levels[Outside];
        load.starvedNs += ns * starved;
        load.starvedBehindMainNs += ns * (starved - std::min(idle, levels[Queued]));
    }

    const TimeRange m_range;
    std::array<std::array<std::vector<int64_t>, 2>, Count> m_edges;  // the rises, then the falls
};

void RaiseThreadGauges(const Trace& trace, ThreadIndex index, TimeRange range, Gauges& gauges) {
    const Thread& thread = trace.threads[index];
    if (!trace.RunsJobs(thread)) return;
    gauges.Raise(Gauges::Threads, thread.life);
    ForEachState(trace, index, range, [&](TimeRange stretch, ThreadState state) {
        if (state == &ThreadTimes::outsideNs) gauges.Raise(Gauges::Outside, stretch);
        const bool inWork =
            state == &ThreadTimes::runningNs || state == &ThreadTimes::blockedNs || state == &ThreadTimes::preemptedNs;
        if (inWork) gauges.Raise(Gauges::Running, stretch);
    });
    if (thread.role != ThreadRole::Main) return;
    Sweep(trace, index, range, kIgnoreSlice, kIgnoreSlice, [&](TimeRange stretch, SliceIndex innermost) {
        if (innermost == kNone || !IsWork(trace.slices[innermost])) return;
        const JobIndex job = trace.slices[innermost].job;
        if (job != kNone && trace.jobs[job].target == JobTarget::MainThread) gauges.Raise(Gauges::MainRunning, stretch);
    });
}

}  // namespace

ThreadTimes MeasureThread(const Trace& trace, ThreadIndex thread, TimeRange range, std::span<const TimeRange> pauses) {
    ThreadTimes times{.thread = thread};
    const auto addUntil = [&](int64_t endNs) {
        ForEachState(trace, thread, {range.startNs, endNs},
                     [&](TimeRange stretch, ThreadState state) { times.*state += stretch.DurationNs(); });
    };
    for (const TimeRange pause : pauses) {
        addUntil(pause.startNs);
        range.startNs = pause.endNs;
    }
    addUntil(range.endNs);
    return times;
}

Load MeasureLoad(const Trace& trace, TimeRange range) {
    Gauges gauges(range);
    for (ThreadIndex thread = 0; thread < trace.threads.size(); ++thread)
        RaiseThreadGauges(trace, thread, range, gauges);
    for (const Job& job : trace.jobs) {
        const int64_t waitNs = trace.QueueWaitNs(job);
        if (waitNs == kNoTime) continue;
        const bool forMain = job.target == JobTarget::MainThread;
        gauges.Raise(forMain ? Gauges::QueuedForMain : Gauges::Queued, {job.readyNs, job.readyNs + waitNs});
    }
    for (const TimeRange pause : PausesIn(trace, range)) gauges.Raise(Gauges::Paused, pause);
    return gauges.Integrate();
}

}  // namespace chika::trace::detail
