#include "thread_clock.hpp"

#include <chika/profiler/detail/recorder.hpp>

#include "platform/clock.hpp"
#include "platform/process.hpp"

#include <cmath>

namespace chika::profiler::detail {

uint64_t ThreadClock::Start(bool measuresCpu) noexcept {
    constexpr double kCheckCpuEveryNs = 50'000;
    m_measuresCpu = measuresCpu && kHasThreadCpuTime;
    m_nanosecondsPerTick = NanosecondsPerTick();
    m_checkEvery =
        static_cast<uint64_t>((m_measuresCpu ? kCheckCpuEveryNs : kAskAboutSleepEveryNs) / m_nanosecondsPerTick);
    m_asleep = TicksAsleep();
    if (m_measuresCpu) {
        m_voluntarySwitches = VoluntarySwitches();
        m_cpuNs = ThreadCpuNs();
    }
    return m_checkedAt = m_askedAboutSleepAt = ReadTicks();
}

uint64_t ThreadClock::Check(uint64_t ticks, EventKind kind, EventBuffer& buffer) noexcept {
    if (std::abs(NanosecondsSince(m_askedAboutSleepAt, ticks)) >= kAskAboutSleepEveryNs) {
        // The caller's reading may be from either side of the sleep.
        if (TicksAsleep() != m_asleep) return Start(m_measuresCpu);
        m_askedAboutSleepAt = ticks;
        m_nanosecondsPerTick = NanosecondsPerTick();
    }
    // A scheduler may use one reading for several events, and so a little out of order.
    if (NanosecondsSince(m_checkedAt, ticks) <= 0) return ticks;
    if (m_measuresCpu) CheckCpu(ticks, kind, buffer);
    return m_checkedAt = ticks;
}

void ThreadClock::CheckCpu(uint64_t ticks, EventKind kind, EventBuffer& buffer) noexcept {
    const int64_t cpuBeforeNs = std::exchange(m_cpuNs, ThreadCpuNs());
    const double wallNs = NanosecondsSince(m_checkedAt, ticks);
    const double offNs = wallNs - static_cast<double>(m_cpuNs - cpuBeforeNs);
    // Less than this is the two clocks' disagreement.
    if (offNs < 3000 + wallNs * 0.002 && !ExplainsTimeOffCpu(kind)) return;

    const int64_t switchesBefore = std::exchange(m_voluntarySwitches, VoluntarySwitches());
    // A child of fork starts both counts again.
    if (ExplainsTimeOffCpu(kind) || m_cpuNs < cpuBeforeNs) return;
    const EventKind how = m_voluntarySwitches > switchesBefore ? EventKind::Blocked : EventKind::Preempted;
    buffer.Append(PackedEvent::Pack(how, Awake(ticks), 0, 0, static_cast<uint64_t>(offNs)));
}

}  // namespace chika::profiler::detail
