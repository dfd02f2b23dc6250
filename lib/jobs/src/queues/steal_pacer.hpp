#pragma once

#include "platform/steady_clock.hpp"

#include <algorithm>
#include <cstdint>

namespace chika::jobs::detail {

// Says when a thief may steal again. Each steal takes cache lines that the victim is writing, and a job's lines follow
// it, so a few tiny jobs cost more to move than to run. After such batches the thief stays away ever longer: the victim
// then works from its own cache, or gets far enough ahead for a full batch, which does pay.
class StealPacer {
public:
    explicit StealPacer(uint64_t ticksPerMicrosecond) : m_microsecond(ticksPerMicrosecond) {}

    // `jobsDone` is the thread's running count.
    void BeginBatch(uint64_t jobsDone, bool isFullBatch) {
        m_stolenAt = m_clock.Now();
        m_doneBefore = jobsDone;
        m_isFullBatch = isFullBatch;
        m_firstJobWasTiny = false;
    }

    // Around the callable of a batch's first job. Only the first EndProbe counts.
    void BeginProbe() { m_probeStart = m_isFullBatch ? 0 : Ticks(); }
    void EndProbe() {
        if (m_probeStart == 0) return;
        m_firstJobWasTiny = Ticks() - m_probeStart < TicksIn(kTinyCallableNanoseconds);
        m_probeStart = 0;
    }

    // Call this when the thread has run out of work.
    void EndBatch(uint64_t jobsDone) {
        if (m_stolenAt == 0) return;
        const uint64_t now = m_clock.Now();
        if (m_firstJobWasTiny && now - m_stolenAt < (jobsDone - m_doneBefore) * TicksIn(kTinyJobNanoseconds)) {
            m_absence = std::clamp(2 * m_absence, TicksIn(kIntervalNanoseconds), TicksIn(kLongestAbsenceNanoseconds));
            m_nextVisit = now + m_absence;
        } else {
            m_absence /= 2;
            m_nextVisit = m_stolenAt +
                          TicksIn(m_isFullBatch || m_firstJobWasTiny ? kIntervalNanoseconds : kIntervalNanoseconds / 2);
        }
        m_stolenAt = 0;
    }
    // Whether it is too soon after the last batch to steal again.
    bool MustStayAway() { return m_clock.Now() < m_nextVisit; }

    // There was nothing to steal, so the next work may be of another kind.
    void Forget() { m_absence = 0; }

private:
    static constexpr uint64_t kIntervalNanoseconds = 2000;
    static constexpr uint64_t kLongestAbsenceNanoseconds = 32'000;  // about what waking a thread takes
    static constexpr uint64_t kTinyCallableNanoseconds = 120;
    static constexpr uint64_t kTinyJobNanoseconds = 800;  // on average, with the scheduler's cache misses

    [[nodiscard]] uint64_t TicksIn(uint64_t nanoseconds) const { return nanoseconds * m_microsecond / 1000; }

    SteadyClock m_clock;
    uint64_t m_microsecond;
    uint64_t m_stolenAt = 0;
    uint64_t m_doneBefore = 0;
    uint64_t m_probeStart = 0;
    uint64_t m_absence = 0;
    uint64_t m_nextVisit = 0;
    bool m_isFullBatch = false;
    bool m_firstJobWasTiny = false;
};

}  // namespace chika::jobs::detail
