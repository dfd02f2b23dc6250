#include "advice/adviser.hpp"
#include "sweep.hpp"

namespace chika::trace::detail {
namespace {

// A lock is a suspect only if the time waited or blocked is at least this fraction of the run.
constexpr double kLeastWaitedShare = 0.01;
constexpr double kLeastBlockedShare = 0.06;
// An unknown lock is suspected only if another job of the same name is running for this fraction of the blocked time.
constexpr double kLeastShareBesideOwnName = 0.7;
// A page fault blocks a thread too, once or for some microseconds. A queue for a lock shows as more than that.
constexpr size_t kFewestBlocks = 4;
constexpr int64_t kLeastBlockedNs = 1'000'000;

bool IsShareOf(int64_t part, double share, int64_t whole) {
    return static_cast<double>(part) >= share * static_cast<double>(whole);
}

void CheckKnownLocks(Adviser& adviser) {
    const Trace& trace = adviser.trace;
    const std::vector<LockTimes>& locks = adviser.analysis.locks;
    for (const LockTimes& lock : std::span(locks).first(std::min(locks.size(), kMostTried))) {
        if (!IsShareOf(lock.waitedNs, kLeastWaitedShare, adviser.analysis.busyNs)) continue;
        Adviser::FrameSet frames;
        for (const Slice& slice : trace.slices) {
            if (slice.kind == SliceKind::LockWait && slice.name == lock.name)
                frames.merge(adviser.FramesDuring({slice.startNs, slice.endNs}));
        }
        const Gain gain =
            adviser.Try(frames, [&](WorkGraph& graph) { FreeLocks(trace, lock.name, adviser.costs.wakeNs, graph); });
        if (!gain.IsAtLeast(kLeastGain) || !adviser.IsRecurringOrLarge(gain)) continue;
        adviser.MarkExplained(
            static_cast<NameIndex>(std::ranges::find(trace.names, lock.holder) - trace.names.begin()));
        adviser.Add(
            {AdviceTopic::LockContention, "Jobs queue for the lock " + adviser.Named(lock.name) + '.',
             "They waited for it " + FormatCount(lock.waits, "time") + ", " + FormatDuration(lock.waitedNs) +
                 " in all. " + Quote(lock.holder) + " held it longest.",
             "Give each chunk or thread data of its own, by ThreadIndex or ParallelReduce, and merge afterwards; "
             "or hold the lock for less time.",
             trace.names[lock.name]},
            gain);
    }
}

// How often and how long the jobs of one name were blocked.
struct Blocks {
    size_t count = 0;
    int64_t ns = 0;
    int64_t besideOwnNameNs = 0;  // the part of that time in which another job of the same name was running
};

Blocks BlocksOf(const Trace& trace, TimeRange range, NameIndex name) {
    Blocks blocks;
    std::vector<std::tuple<int64_t, int, int>> edges;  // time, change in running jobs, change in blocked jobs
    for (ThreadIndex thread = 0; thread < trace.threads.size(); ++thread) {
        Sweep(trace, thread, range, kIgnoreSlice, kIgnoreSlice, [&](TimeRange stretch, SliceIndex index) {
            if (index == kNone || !IsWork(trace.slices[index]) || trace.slices[index].name != name) return;
            SplitByCpuState(trace.threads[thread], stretch, [&](TimeRange part, CpuState state) {
                const int blocked = state == CpuState::Blocked ? 1 : 0;
                blocks.count += static_cast<size_t>(blocked);
                edges.emplace_back(part.startNs, 1 - blocked, blocked);
                edges.emplace_back(part.endNs, blocked - 1, -blocked);
            });
        });
    }
    std::ranges::sort(edges);
    int64_t running = 0;
    int64_t blocked = 0;
    int64_t lastNs = 0;
    for (const auto& [timeNs, moreRunning, moreBlocked] : edges) {
        const int64_t ns = (timeNs - std::exchange(lastNs, timeNs)) * blocked;
        blocks.ns += ns;
        if (running > 0) blocks.besideOwnNameNs += ns;
        running += moreRunning;
        blocked += moreBlocked;
    }
    return blocks;
}

// A job that is blocked only while another of its name runs is likely waiting for a mutex that that one holds.
void CheckUnknownLocks(Adviser& adviser) {
    const Analysis& analysis = adviser.analysis;
    for (const NameTimes& times : analysis.names) {
        if (!IsShareOf(std::min(times.blockedNs, analysis.otherBlockedNs), kLeastBlockedShare, analysis.busyNs))
            continue;
        const auto [count, blockedNs, besideOwnNameNs] = BlocksOf(adviser.trace, analysis.range, times.name);
        if (count < kFewestBlocks || blockedNs < kLeastBlockedNs) continue;
        if (!IsShareOf(blockedNs, kLeastBlockedShare, analysis.busyNs) ||
            !IsShareOf(besideOwnNameNs, kLeastShareBesideOwnName, blockedNs))
            continue;
        const std::string name = adviser.Named(times.name);
        adviser.AddUnsimulated(
            {AdviceTopic::LockContention, name + " seems to queue for a lock.",
             "It was blocked for " + FormatDuration(blockedNs) + " beside " + FormatDuration(times.WorkNs()) +
                 " of work, nearly always while another " + name + " ran.",
             "Give each chunk or thread data of its own, or hold the lock for less time.",
             adviser.trace.names[times.name],
             "The gain cannot be predicted, since the trace does not know the lock: make it a "
             "chika::profiler::Lockable."},
            blockedNs / adviser.threads);
        adviser.MarkExplained(times.name);
    }
}

}  // namespace

void CheckLocks(Adviser& adviser) {
    CheckKnownLocks(adviser);
    CheckUnknownLocks(adviser);
}

}  // namespace chika::trace::detail
