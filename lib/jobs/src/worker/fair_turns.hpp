#pragma once

#include <cstdint>

namespace chika::jobs::detail {

// When a thread sets its usual order aside, so that no source of work starves another.
class FairTurns {
public:
    static constexpr uint32_t kJobsBetween = 128;

    // Counts one job from the thread's own supply. False if a fair turn is due instead.
    bool TryCountJob() {
        if (m_jobsLeft == 0) return false;
        --m_jobsLeft;
        return true;
    }
    [[nodiscard]] bool IsDue() const { return m_jobsLeft == 0; }
    // A steal is as good as a fair turn.
    void Restart() { m_jobsLeft = kJobsBetween; }
    // Begins a fair turn, and returns its number.
    uint32_t Begin() {
        Restart();
        return m_turns++;
    }
    // True for one in sixteen of the calls.
    bool IsRareTurn() { return ++m_rareTurns % 16 == 0; }
    uint32_t NextUnattendedSource() { return m_unattended++; }

    enum class Choice { MostUrgent, WokenStack, QueuedJob };

    // Chooses what goes next while the thread has a woken stack. Stacks that keep waking each other would starve queued
    // jobs, and a High job that keeps coming back would starve the stacks.
    Choice ChooseWhileWoken() {
        const uint32_t turn = ++m_choices % 32;
        return turn == 0 ? Choice::QueuedJob : turn == 16 ? Choice::WokenStack : Choice::MostUrgent;
    }

private:
    uint32_t m_jobsLeft = 0;
    uint32_t m_turns = 0;
    uint32_t m_unattended = 0;
    uint32_t m_choices = 0;
    uint32_t m_rareTurns = 0;
};

}  // namespace chika::jobs::detail
