// The state behind low_priority.hpp.
#pragma once

#include "platform/assert.hpp"
#include "platform/sync.hpp"

#include <cstdint>

namespace chika::jobs::detail {

// Caps the workers that run Low jobs. Sequentially consistent, for the sleep protocol.
class LowTokens {
public:
    // One worker's hold on a token.
    class Hold {
    public:
        explicit operator bool() const { return m_isHeld; }

    private:
        friend class LowTokens;
        bool m_isHeld = false;
    };

    // They are not counted if there are enough for all.
    LowTokens(uint32_t most, uint32_t workers) : m_most(most), m_areCounted(most < workers) {}

    [[nodiscard]] bool AnyFree() const { return m_held.load(kSeqCst) < m_most; }

    // Whether the worker may start a job, with the token that it has or a new one.
    bool TryTake(Hold& hold) {
        if (!m_areCounted) return hold.m_isHeld = true;
        uint32_t held = m_held.load(kSeqCst);
        if (hold) return held <= m_most;
        while (!hold && held < m_most) hold.m_isHeld = m_held.compare_exchange_weak(held, held + 1, kSeqCst, kSeqCst);
        return hold.m_isHeld;
    }
    // For a job that resumes, which is never refused.
    void TakeAnyway(Hold& hold) {
        CHIKA_ASSERT(!hold);
        hold.m_isHeld = true;
        if (m_areCounted) m_held.fetch_add(1, kSeqCst);
    }
    void Return(Hold& hold) {
        CHIKA_ASSERT(hold.m_isHeld);
        hold.m_isHeld = false;
        if (m_areCounted) m_held.fetch_sub(1, kSeqCst);
    }

private:
    uint32_t m_most;
    bool m_areCounted;
    Atomic<uint32_t> m_held{0};
};

// A worker's parked jobs that are more urgent than Low, and how long it has held back for their sake.
class HoldBack {
public:
    // Any thread. A hint.
    [[nodiscard]] bool HasUrgentParked() const { return m_urgentParked.load(kRelaxed) != 0; }

    void AddUrgent() { m_urgentParked.store(m_urgentParked.load(kRelaxed) + 1, kRelaxed); }
    void RemoveUrgent() {
        CHIKA_ASSERT(HasUrgentParked());
        m_urgentParked.store(m_urgentParked.load(kRelaxed) - 1, kRelaxed);
        m_since = 0;
    }

    struct Elapsed {
        uint64_t ticks;
        uint64_t jobs;
    };
    // Since the first call after an urgent job last resumed.
    Elapsed Measure(uint64_t now, uint64_t completedJobs) {
        if (m_since == 0) {
            m_since = now;
            m_completedThen = completedJobs;
        }
        return {now - m_since, completedJobs - m_completedThen};
    }

private:
    std::atomic<uint32_t> m_urgentParked = 0;
    uint64_t m_since = 0;
    uint64_t m_completedThen = 0;
};

}  // namespace chika::jobs::detail
