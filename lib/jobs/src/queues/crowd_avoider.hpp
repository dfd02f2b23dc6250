#pragma once

#include "platform/steady_clock.hpp"

#include <algorithm>
#include <cstdint>

namespace chika::jobs::detail {

// Keeps a thief away from the deque at which it last collided with others, for longer each time. The owner then gets
// ahead, the few who come take large batches, and the rest steal from those.
class CrowdAvoider {
public:
    CrowdAvoider(uint64_t ticksPerMicrosecond, uint32_t thieves)
        : m_shortest(ticksPerMicrosecond * thieves * kShortestNanoseconds / 1000),
          m_longest(ticksPerMicrosecond * thieves * kLongestNanoseconds / 1000) {}

    [[nodiscard]] bool Avoids(const void* deque) { return deque == m_deque && m_clock.Now() < m_until; }

    void NoteCollision(const void* deque) {
        m_absence = std::clamp(deque == m_deque ? 2 * m_absence : 0, m_shortest, m_longest);
        m_deque = deque;
        m_until = m_clock.Now() + m_absence;
    }
    void NoteSteal(const void* deque) {
        if (deque == m_deque) m_absence /= 2;
    }

private:
    // These are multiplied by the number of thieves, so that more thieves do not visit one deque more often.
    static constexpr uint64_t kShortestNanoseconds = 100;
    static constexpr uint64_t kLongestNanoseconds = 500;

    SteadyClock m_clock;
    uint64_t m_shortest;
    uint64_t m_longest;
    const void* m_deque = nullptr;
    uint64_t m_absence = 0;
    uint64_t m_until = 0;
};

}  // namespace chika::jobs::detail
