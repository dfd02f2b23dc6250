#pragma once

#include "platform/steady_clock.hpp"

#include <cstdint>

namespace chika::jobs::detail {

// Measures how long a thread has been holding back from some work.
class HoldBackTimer {
public:
    // Returns the ticks since the first call after the last Reset.
    uint64_t TicksSpent() {
        const uint64_t now = m_clock.Now();
        if (m_since == 0) m_since = now;
        return now - m_since;
    }
    void Reset() { m_since = 0; }

private:
    SteadyClock m_clock;
    uint64_t m_since = 0;
};

}  // namespace chika::jobs::detail
