#pragma once

#include "platform/assert.hpp"
#include "platform/sync.hpp"
#include "storage/outcome.hpp"

#include <cstdint>

namespace chika::jobs::detail {

// Whether a job may start: generation:32, number:26, never ran:1, asked to stop:1, prerequisites' outcomes:2, phase:2.
// The number counts unfinished prerequisites while the job is Created, names its queue while it is Queued, and is the
// index of the thread that started it once it is Claimed.
class StartState {
public:
    enum Phase : uint8_t { kClaimed, kCreated, kQueued };
    static constexpr uint32_t kMaximumNumber = (1U << 26) - 1;

    constexpr explicit StartState(uint64_t bits) : m_bits(bits) {}
    static constexpr StartState Created(uint32_t generation, uint32_t pending) {
        return {generation, kCreated, pending};
    }
    static constexpr StartState Queued(uint32_t generation, uint32_t queue) { return {generation, kQueued, queue}; }
    static constexpr StartState Started(uint32_t generation, uint32_t thread = 0) {
        return {generation, kClaimed, thread};
    }
    // It will never run. Prerequisites() then gives how it ends.
    static constexpr StartState Skipped(uint32_t generation, WaitResult outcome) {
        return StartState(Started(generation).m_bits | kNever | OutcomeBits(outcome) << 2);
    }

    [[nodiscard]] constexpr uint64_t Bits() const { return m_bits; }
    [[nodiscard]] constexpr uint32_t Generation() const { return static_cast<uint32_t>(m_bits >> 32); }
    [[nodiscard]] constexpr bool Is(uint32_t generation, Phase phase) const {
        return Generation() == generation && (m_bits & 3) == phase;
    }
    [[nodiscard]] constexpr uint32_t Number() const { return static_cast<uint32_t>(m_bits) >> kNumberShift; }
    [[nodiscard]] constexpr WaitResult Prerequisites() const {
        return WorstOutcome(static_cast<uint32_t>(m_bits) >> 2);
    }
    [[nodiscard]] constexpr bool NeverRan() const { return (m_bits & kNever) != 0; }
    [[nodiscard]] constexpr bool IsAskedToStop() const { return (m_bits & kStop) != 0; }

    [[nodiscard]] constexpr StartState AskedToStop() const { return StartState(m_bits | kStop); }
    [[nodiscard]] constexpr StartState More(uint32_t count) const {
        return StartState(m_bits + (uint64_t{count} << kNumberShift));
    }
    [[nodiscard]] constexpr StartState Fewer(uint32_t count, WaitResult outcome) const {
        return StartState((m_bits - (uint64_t{count} << kNumberShift)) | OutcomeBits(outcome) << 2);
    }

    // Created, Queued, Claimed, and never back. A claimed job can only be asked to stop.
    [[nodiscard]] constexpr bool MayBecome(StartState next) const {
        if (next.Generation() != Generation()) return false;
        if (Is(Generation(), kClaimed)) return next.m_bits == (m_bits | kStop);
        if (next.Is(Generation(), kCreated)) return Is(Generation(), kCreated) && next.Number() != 0;
        return Is(Generation(), kCreated) || next.Is(Generation(), kClaimed);
    }

private:
    static constexpr uint64_t kStop = 1U << 4;
    static constexpr uint64_t kNever = 1U << 5;
    static constexpr int kNumberShift = 6;

    constexpr StartState(uint32_t generation, Phase phase, uint32_t number)
        : m_bits(uint64_t{generation} << 32 | number << kNumberShift | phase) {}

    uint64_t m_bits;
};

// Exactly one thread moves a job to kClaimed, and that thread runs it or ends it.
template <class S>
class BasicStartWord {
public:
    // Pairs with Load and Replace: publishes the slot's contents to whoever claims the job.
    void Publish(StartState state) {
        CHIKA_ASSERT(!state.Is(state.Generation(), StartState::kClaimed));
        m_word.store(state.Bits(), kRelease);
    }
    [[nodiscard]] StartState Load() const { return StartState(m_word.load(kAcquire)); }

    // On failure `seen` is refreshed. Pairs with Publish, and with itself from one prerequisite to the next.
    bool Replace(StartState& seen, StartState next) {
        CHIKA_ASSERT(seen.MayBecome(next));
        uint64_t bits = seen.Bits();
        const bool replaced = m_word.compare_exchange_strong(bits, next.Bits(), kAcqRel, kAcquire);
        seen = StartState(bits);
        return replaced;
    }

    // Subtracts `count` prerequisites, and returns false if others remain or the job is gone. If these are the last, it
    // writes nothing and returns true. The caller must then move the job on from the state `seen`. Only a cancellation
    // can get there first.
    bool CountOff(uint32_t generation, uint32_t count, WaitResult outcome, StartState& seen) {
        for (seen = Load(); seen.Is(generation, StartState::kCreated);) {
            CHIKA_ASSERT(seen.Number() >= count);
            if (seen.Number() == count) return true;
            if (Replace(seen, seen.Fewer(count, outcome))) return false;
        }
        return false;
    }

private:
    typename S::template Atomic<uint64_t> m_word;
};

using StartWord = BasicStartWord<Sync>;

}  // namespace chika::jobs::detail
