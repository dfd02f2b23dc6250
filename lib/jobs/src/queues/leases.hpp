#pragma once

#include "platform/assert.hpp"
#include "platform/sync.hpp"

#include <array>
#include <cstdint>

namespace chika::jobs::detail {

// Lends a few contexts to outside threads, each to one thread at a time. Take and AwaitHolders are sequentially
// consistent. So if a thread makes a sequentially consistent store and then calls AwaitHolders, each holder of a lease
// either sees that store or is waited for.
template <class S, uint32_t kCount>
class BasicLeases {
public:
    BasicLeases() { Reset(); }

    void Reset() {
        for (Lease& lease : m_leases) lease.turn.store(0, kRelaxed);
    }

    // Tries `preferred` first. Threads that collide move on, so each soon has a lease that no other touches.
    uint32_t Take(uint32_t preferred) {
        for (uint32_t tries = 1;; ++tries, preferred = (preferred + 1) % kCount) {
            auto& turn = m_leases[preferred].turn;
            uint32_t seen = turn.load(kRelaxed);
            if (seen % 2 == 0 && turn.compare_exchange_strong(seen, seen + 1, kSeqCst, kRelaxed)) return preferred;
            if (tries % kCount == 0) S::YieldThread();
        }
    }

    // Pairs with the next Take, and with AwaitHolders.
    void Return(uint32_t lease) {
        auto& turn = m_leases[lease].turn;
        const uint32_t held = turn.load(kRelaxed);
        CHIKA_ASSERT(held % 2 == 1);
        turn.store(held + 1, kRelease);
    }

    // Calls `meanwhile` again and again for as long as it has to wait.
    template <class Meanwhile = void (*)()>
    void AwaitHolders(Meanwhile meanwhile = [] {}) const {
        for (const Lease& lease : m_leases) {
            const uint32_t turn = lease.turn.load(kSeqCst);
            while (turn % 2 == 1 && lease.turn.load(kAcquire) == turn) {
                meanwhile();
                S::YieldThread();
            }
        }
    }

private:
    // Padded and not aligned, since a JobSystem is not.
    struct Lease {
        std::array<char, kFalseSharingRange - sizeof(uint32_t)> padding;
        typename S::template Atomic<uint32_t> turn;  // odd while held
    };

    std::array<Lease, kCount> m_leases;
};

}  // namespace chika::jobs::detail
