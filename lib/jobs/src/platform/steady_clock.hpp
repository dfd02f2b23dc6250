#pragma once

#include "platform/clock.hpp"

#include <cstdint>

namespace chika::jobs::detail {

// Ticks can go back, because some sleep states of a machine reset the processor's counter. A thread that waited for a
// certain reading would then wait for as long as the machine had been up. So whatever waits for a time uses one of
// these clocks, which stands still over such a step. Its readings can be compared only with each other.
class SteadyClock {
public:
    uint64_t Now() {
        const uint64_t ticks = Ticks();
        if (ticks > m_lastTicks) m_now += ticks - m_lastTicks;
        m_lastTicks = ticks;
        return m_now;
    }

private:
    uint64_t m_lastTicks = 0;
    uint64_t m_now = 0;
};

// Counts down some ticks, from its construction.
class Countdown {
public:
    explicit Countdown(uint64_t ticks) : m_end(m_clock.Now() + ticks) {}

    uint64_t TicksLeft() {
        const uint64_t now = m_clock.Now();
        return now < m_end ? m_end - now : 0;
    }

private:
    SteadyClock m_clock;
    uint64_t m_end;
};

}  // namespace chika::jobs::detail
