#pragma once

#include "platform/clock.hpp"

#include <cstdint>
#include <utility>

namespace chika::jobs::detail {

// A thread's own code goes in rounds: it schedules some jobs, and then waits for some. A job that is awaited in the
// round that scheduled it is part of the frame. One that is collected some rounds later was only left to run.
class WaitRounds {
public:
    void NoteWait() { m_hasWaited = true; }
    void NoteSubmit() {
        if (std::exchange(m_hasWaited, false)) m_startedAt = Ticks();
    }
    [[nodiscard]] bool IsInThisRound(uint64_t ticks) const { return ticks >= m_startedAt; }

private:
    uint64_t m_startedAt = 0;
    bool m_hasWaited = false;
};

}  // namespace chika::jobs::detail
