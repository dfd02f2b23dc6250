#pragma once

#include "event_block.hpp"

#include <optional>

namespace chika::profiler::detail {

// One thread's view of the counter. Now and then it looks at slower clocks, to learn whether the machine has slept and
// whether the thread has been off the processor.
class ThreadClock {
public:
    // When the thread joins a capture. Returns a fresh reading of the counter.
    uint64_t Start(bool measuresCpu) noexcept;

    // A reading for which no check is due, for an event that has no time.
    uint64_t LastChecked() const noexcept { return m_checkedAt; }
    bool IsCheckDue(uint64_t ticks, EventKind kind) const noexcept {
        return ticks - m_checkedAt >= m_checkEvery || ExplainsTimeOffCpu(kind);
    }
    // Call this before an event of that kind, if a check is due. It may correct `ticks`. It returns an event to record
    // first if the thread has been off the processor.
    std::optional<PackedEvent> Check(uint64_t& ticks, EventKind kind) noexcept;

    uint64_t Awake(uint64_t ticks) const noexcept { return ticks - m_asleep; }

private:
    // However short such a wait was, a check must keep it from counting against the work that follows.
    static bool ExplainsTimeOffCpu(EventKind kind) noexcept {
        return kind == EventKind::SleepEnd || kind == EventKind::LockWaitEnd || kind == EventKind::AwaitEnd;
    }
    double NanosecondsSince(uint64_t earlier, uint64_t ticks) const noexcept {
        return static_cast<double>(static_cast<int64_t>(ticks - earlier)) * m_nanosecondsPerTick;
    }
    std::optional<PackedEvent> CheckCpu(uint64_t ticks, EventKind kind) noexcept;

    uint64_t m_checkedAt = 0;
    uint64_t m_checkEvery = 0;
    uint64_t m_asleep = 0;
    uint64_t m_askedAboutSleepAt = 0;
    double m_nanosecondsPerTick = 0;
    int64_t m_cpuNs = 0;
    int64_t m_voluntarySwitches = 0;
    bool m_measuresCpu = false;
};

}  // namespace chika::profiler::detail
