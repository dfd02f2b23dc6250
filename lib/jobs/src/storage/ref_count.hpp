#pragma once

#include "platform/assert.hpp"
#include "platform/sync.hpp"
#include "storage/outcome.hpp"

#include <cstdint>
#include <optional>

namespace chika::jobs::detail {

// A reference count that a stale handle cannot revive, with the outcomes that its holders have reported: generation:32,
// count:30, outcomes:2.
template <class S>
class BasicRefCount {
public:
    // Begins a new generation with one reference. Pairs with TryJoin and IsHeld.
    void Reset(uint32_t generation) { m_word.store(uint64_t{generation} << 32 | kOne, kRelease); }

    bool TryJoin(uint32_t generation, uint32_t count = 1) {
        for (uint64_t seen = m_word.load(kRelaxed); IsHeld(seen, generation);) {
            if (m_word.compare_exchange_weak(seen, seen + count * kOne, kAcquire, kRelaxed)) return true;
        }
        return false;
    }
    // Adds references. The caller must hold one already.
    void Join(uint32_t count = 1) {
        [[maybe_unused]] const auto before = static_cast<uint32_t>(m_word.fetch_add(count * kOne, kRelaxed));
        CHIKA_ASSERT(before >= kOne);
    }

    void Report(WaitResult outcome) {
        if (outcome != WaitResult::Completed) m_word.fetch_or(OutcomeBits(outcome), kRelaxed);
    }
    // Gives references back. Whoever gives back the last one gets the worst outcome that was reported, and sees what
    // all the other holders wrote. Pairs with itself, and with IsVacant.
    std::optional<WaitResult> Leave(uint32_t count = 1) {
        const auto before = static_cast<uint32_t>(m_word.fetch_sub(count * kOne, kAcqRel));
        CHIKA_ASSERT(count != 0 && before / kOne >= count);
        if (before / kOne != count) return std::nullopt;
        return WorstOutcome(before);
    }

    [[nodiscard]] bool IsHeld(uint32_t generation) const { return IsHeld(m_word.load(kAcquire), generation); }
    [[nodiscard]] bool IsVacant() const { return static_cast<uint32_t>(m_word.load(kAcquire)) < kOne; }
    [[nodiscard]] uint32_t Generation() const { return static_cast<uint32_t>(m_word.load(kRelaxed) >> 32); }
    [[nodiscard]] bool AnyFailed() const { return (m_word.load(kRelaxed) & OutcomeBits(WaitResult::Failed)) != 0; }

private:
    static constexpr uint64_t kOne = 4;

    static bool IsHeld(uint64_t word, uint32_t generation) {
        return word >> 32 == generation && static_cast<uint32_t>(word) >= kOne;
    }

    typename S::template Atomic<uint64_t> m_word;
};

using RefCount = BasicRefCount<Sync>;

}  // namespace chika::jobs::detail
