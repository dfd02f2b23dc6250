#pragma once

#include "worker/runtime.hpp"

#include <algorithm>
#include <cstdint>

namespace chika::jobs::detail {

// Chooses how many of a loop's chunks to take with one compare-and-swap, which costs as much as a tiny chunk. Other
// threads cannot reach a batch, so it is kept short in time, and small beside what is left.
class BatchSizer {
public:
    CHIKA_INLINE uint32_t Next(const Runtime& runtime, uint32_t remaining) {
        if (remaining < kLeastRemaining) return 1;
        if (m_claims++ % kClaimsBetweenLooks == 0) Look(runtime);
        return std::min(m_size, remaining / kLeastBatchesLeft);
    }

private:
    // With fewer chunks left than this, timing the chunks costs all that batches save, and an untimed batch may hold
    // back a heavy chunk.
    static constexpr uint32_t kLeastRemaining = 64;
    static constexpr uint32_t kLeastBatchesLeft = 16;
    static constexpr uint32_t kLargest = 64;
    static constexpr uint32_t kClaimsBetweenLooks = 8;
    static constexpr uint64_t kShortBatchNanoseconds = 500;

    void Look(const Runtime& runtime) {
        // With no workers nobody is kept waiting, and the order must not depend on the clock.
        const uint64_t now = runtime.WorkerCount() == 0 ? 0 : Ticks();
        const uint64_t brief = runtime.TicksIn(kClaimsBetweenLooks * kShortBatchNanoseconds);
        const uint64_t elapsed = now - std::exchange(m_lookedAt, now);
        if (elapsed < brief) m_size = std::min(4 * m_size, kLargest);
        if (elapsed > 8 * brief) m_size = 1;
    }

    uint32_t m_size = 1;
    uint32_t m_claims = 0;
    uint64_t m_lookedAt = 0;
};

}  // namespace chika::jobs::detail
