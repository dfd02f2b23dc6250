#pragma once

#include "platform/sync.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

namespace chika::jobs::detail {

enum class Count : uint8_t {
    Submitted,
    Completed,
    Retracted,  // counted as Completed too soon. Lowering that count could let a reader see one end twice
    Cancelled,
    Failed,
    LocalPops,
    Steals,
    InjectionPops,
    Held,     // waiting for prerequisites now. One thread's count may be negative
    Skipped,  // ended without starting
    Rejected,
    Chunks,
    Steps,            // nodes of graphs and parts of blocking calls. Only to show progress
    EntriesLookedAt,  // by isolated waits
    Parks,
    CountersOpened,
    CountersClosed,
    QueueTicks,
    ExecutionTicks,
    kSize,
};

// One thread's counts for the statistics. Only that thread writes them, so they need no read-modify-write.
class ThreadCounts {
public:
    // Pairs with Get: whoever sees a job counted as ended also sees those that it submitted.
    void Add(Count count, uint64_t amount = 1) { At(count).store(At(count).load(kRelaxed) + amount, kRelease); }
    void Subtract(Count count) { Add(count, UINT64_MAX); }
    // For a job that was counted as Completed before its close, which then failed.
    void RetractCompletion() { Add(Count::Retracted); }
    [[nodiscard]] uint64_t Get(Count count) const { return m_values[static_cast<size_t>(count)].load(kAcquire); }

private:
    std::atomic<uint64_t>& At(Count count) { return m_values[static_cast<size_t>(count)]; }

    std::array<std::atomic<uint64_t>, static_cast<size_t>(Count::kSize)> m_values{};
};

// `sum` adds up one count over all threads. The ends are summed first, and a job counts what it schedules before its
// own end, so equal sums mean that none is left. `isQuiet` is asked between the two.
template <class Sum, class IsQuiet>
bool AllCountedJobsHaveEnded(Sum sum, IsQuiet isQuiet) {
    const uint64_t ended =
        sum(Count::Completed) + sum(Count::Failed) + sum(Count::Cancelled) + sum(Count::CountersClosed);
    return isQuiet() && ended == sum(Count::Submitted) + sum(Count::CountersOpened) + sum(Count::Retracted);
}

// Picks the jobs that are timed for the estimated statistics.
class Sampler {
public:
    // False, with nothing changed, if this job is to be timed.
    bool TrySkip() {
        const uint32_t left = m_countdown.load(kRelaxed) - 1;
        if (left != 0) m_countdown.store(left, kRelaxed);
        return left != 0;
    }

    // When TrySkip has failed: how many jobs this one stands for. The gap is random, so that it cannot fall in step
    // with a frame.
    uint32_t NextGap() {
        const uint32_t seen = m_seen.load(kRelaxed);
        const uint32_t mean = std::clamp(seen / 8, 1U, kLongestMeanGap);
        m_random = m_random * 1664525 + 1013904223;
        const uint32_t gap = 1 + (m_random >> 16) % (2 * mean - 1);
        m_seen.store(std::min(seen + gap, 8 * kLongestMeanGap), kRelaxed);
        m_countdown.store(gap, kRelaxed);
        return gap;
    }

    // Any thread. If the owner overwrites this, an estimate is merely coarser.
    void Restart() {
        m_seen.store(0, kRelaxed);
        m_countdown.store(1, kRelaxed);
    }

private:
    static constexpr uint32_t kLongestMeanGap = 256;

    std::atomic<uint32_t> m_countdown = 1;
    std::atomic<uint32_t> m_seen = 0;
    uint32_t m_random = 1;
};

}  // namespace chika::jobs::detail
