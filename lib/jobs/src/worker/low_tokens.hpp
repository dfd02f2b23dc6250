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

}  // namespace chika::jobs::detail
