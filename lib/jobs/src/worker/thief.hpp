#pragma once

#include "queues/crowd_avoider.hpp"
#include "queues/shared_queues.hpp"
#include "queues/steal_pacer.hpp"

#include <cstdint>
#include <span>

namespace chika::jobs::detail {

// What a thread remembers between its attempts to steal.
class Thief {
public:
    Thief(uint32_t index, uint64_t ticksPerMicrosecond, uint32_t workerCount)
        : m_pacer(ticksPerMicrosecond), m_crowds(ticksPerMicrosecond, workerCount), m_nextOrdinary(index + 1) {}

    [[nodiscard]] StealPacer& Pacer() { return m_pacer; }
    [[nodiscard]] CrowdAvoider& Crowds() { return m_crowds; }

    // Goes round the victims, with a separate round for each kind of deque.
    template <class Victim>
    Victim& NextVictim(std::span<Victim> victims, SharedQueue kind) {
        uint32_t& next = kind == kOverflowQueue ? m_nextOrdinary : kind == kWorkerQueue ? m_nextWorkerOnly : m_nextLow;
        if (next >= victims.size()) next = 0;
        return victims[next++];
    }

    // A thread takes its own Low jobs first, but gives other threads' and the shared queue's a turn now and then.
    // CountLowJob returns true when it is the turn of the other threads.
    bool CountLowJob() { return ++m_lowJobs % kLowJobsBetweenTurns == 0; }
    [[nodiscard]] bool IsSharedLowQueuesTurn() const {
        return m_lowJobs % kLowJobsBetweenTurns == kLowJobsBetweenTurns / 2;
    }

    // A thread that has just been woken may wake a few others for the work that it spawns: see WakeForNewWork.
    void GrantWakeUps(uint32_t count) { m_wakeUps = count; }
    bool TrySpendWakeUp() {
        if (m_wakeUps == 0) return false;
        --m_wakeUps;
        return true;
    }

private:
    static constexpr uint32_t kLowJobsBetweenTurns = 16;

    StealPacer m_pacer;
    CrowdAvoider m_crowds;
    uint32_t m_nextOrdinary;
    uint32_t m_nextWorkerOnly = 0;
    uint32_t m_nextLow = 0;
    uint32_t m_lowJobs = 0;
    uint32_t m_wakeUps = 0;
};

}  // namespace chika::jobs::detail
