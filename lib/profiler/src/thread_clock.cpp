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

std::optional<PackedEvent> ThreadClock::Check(uint64_t& ticks, EventKind kind) noexcept {
    if (std::abs(NanosecondsSince(m_askedAboutSleepAt, ticks)) >= kAskAboutSleepEveryNs) {
        // The caller's reading may be from either side of the sleep.
        if (TicksAsleep() != m_asleep) {
            ticks = Start(m_measuresCpu);
            return std::nullopt;
        }
        m_askedAboutSleepAt = ticks;
        m_nanosecondsPerTick = NanosecondsPerTick();
    }
    // A scheduler may use one reading for several events, and so a little out of order.
    if (NanosecondsSince(m_checkedAt, ticks) <= 0) return std::nullopt;
    const std::optional<PackedEvent> timeOffCpu = m_measuresCpu ? CheckCpu(ticks, kind) : std::nullopt;
    m_checkedAt = ticks;
    return timeOffCpu;
}

std::optional<PackedEvent> ThreadClock::CheckCpu(uint64_t ticks, EventKind kind) noexcept {
    const int64_t cpuBeforeNs = std::exchange(m_cpuNs, ThreadCpuNs());
    const double wallNs = NanosecondsSince(m_checkedAt, ticks);
    const double offNs = wallNs - static_cast<double>(m_cpuNs - cpuBeforeNs);
    // Less than this is the two clocks' disagreement.
    if (offNs < 3000 + wallNs * 0.002 && !ExplainsTimeOffCpu(kind)) return std::nullopt;

    const int64_t switchesBefore = std::exchange(m_voluntarySwitches, VoluntarySwitches());
    // A child of fork starts both counts again.
    if (ExplainsTimeOffCpu(kind) || m_cpuNs < cpuBeforeNs) return std::nullopt;
    const EventKind how = m_voluntarySwitches > switchesBefore ? EventKind::Blocked : EventKind::Preempted;
    return PackedEvent::Pack(how, Awake(ticks), 0, 0, static_cast<uint64_t>(offNs));
}

}  // namespace chika::profiler::detail
