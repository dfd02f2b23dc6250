#pragma once

#include "platform/assert.hpp"
#include "platform/sync.hpp"
#include "storage/outcome.hpp"

#include <cstdint>

namespace chika::jobs::detail {

// Whether a job has ended, and who wants to know: generation:32, first edge:26, has waiters:1, has children:1,
// detached:1, status:3. All zero is a free slot.
class EndState {
public:
    static constexpr uint32_t kEdgeLimit = 1U << 26;

    constexpr explicit EndState(uint64_t bits) : m_bits(bits) {}
    static constexpr EndState Free(uint32_t generation) { return EndState(uint64_t{generation} << 32); }
    static constexpr EndState Open(uint32_t generation, bool detached, bool hasChildren = false) {
        return EndState(Free(generation).m_bits | kOpen | (detached ? kDetached : 0) | (hasChildren ? kChildren : 0));
    }
    static constexpr EndState Ended(uint32_t generation, WaitResult outcome) {
        return EndState(Free(generation).m_bits | kEnded | OutcomeBits(outcome));
    }

    [[nodiscard]] constexpr uint64_t Bits() const { return m_bits; }
    [[nodiscard]] constexpr uint32_t Generation() const { return static_cast<uint32_t>(m_bits >> 32); }
    [[nodiscard]] constexpr bool IsFree() const { return (m_bits & kStatus) == 0; }
    [[nodiscard]] constexpr bool IsLive(uint32_t generation) const { return Generation() == generation && !IsFree(); }
    [[nodiscard]] constexpr bool IsUnfinished(uint32_t generation) const {
        return Generation() == generation && (m_bits & (kEnded | kOpen)) == kOpen;
    }
    [[nodiscard]] constexpr bool HasEnded(uint32_t generation) const {
        return Generation() == generation && (m_bits & kEnded) != 0;
    }
    [[nodiscard]] constexpr WaitResult Result() const { return static_cast<WaitResult>(m_bits & 3); }
    [[nodiscard]] constexpr bool IsSealed() const { return (m_bits & kStatus) == (kOpen | kSealed); }
    [[nodiscard]] constexpr bool IsDetached() const { return (m_bits & kDetached) != 0; }
    [[nodiscard]] constexpr bool HasChildren() const { return (m_bits & kChildren) != 0; }
    // Whoever ends the job must then look in the slot's list of waiters, before it follows any edge.
    [[nodiscard]] constexpr bool HasWaiters() const { return (m_bits & kWaiters) != 0; }
    [[nodiscard]] constexpr bool HasWaitersOrEdges() const { return static_cast<uint32_t>(m_bits) >= kWaiters; }
    [[nodiscard]] constexpr uint32_t FirstEdge() const { return static_cast<uint32_t>(m_bits) >> kEdgeShift; }

    [[nodiscard]] constexpr EndState Sealed() const { return EndState(m_bits | kSealed); }
    [[nodiscard]] constexpr EndState Detached() const { return EndState(m_bits | kDetached); }
    [[nodiscard]] constexpr EndState WithChildren() const { return EndState(m_bits | kChildren); }
    [[nodiscard]] constexpr EndState WithWaiters() const { return EndState(m_bits | kWaiters); }
    [[nodiscard]] constexpr EndState WithFirstEdge(uint32_t edge) const {
        return EndState((m_bits & ~(uint64_t{kEdgeLimit - 1} << kEdgeShift)) | edge << kEdgeShift);
    }

    // The changes that a compare-and-swap may make. Flags are only ever set, and only while the job is unfinished.
    [[nodiscard]] constexpr bool MayBecome(EndState next) const {
        if (next.Generation() != Generation() || IsFree()) return false;
        if (HasEnded(Generation())) return next.IsFree();
        if (!next.IsUnfinished(Generation())) return next.IsFree() == IsDetached();
        const uint64_t flags = kSealed | kDetached | kChildren | kWaiters;
        return (m_bits & flags & ~next.m_bits) == 0 && !(next.IsSealed() && next.HasChildren());
    }

    friend constexpr bool operator==(EndState, EndState) = default;

private:
    static constexpr uint64_t kOpen = 1;
    static constexpr uint64_t kSealed = 2;
    static constexpr uint64_t kEnded = 4;
    static constexpr uint64_t kStatus = 7;
    static constexpr uint64_t kDetached = 8;
    static constexpr uint64_t kChildren = 16;
    static constexpr uint64_t kWaiters = 32;
    static constexpr int kEdgeShift = 6;

    uint64_t m_bits;
};

// Every operation checks the generation in the same step as it acts, so a stale handle touches nothing. Each leaves in
// `seen` the state that it acted on, or the one that stopped it.
template <class S>
class BasicEndWord {
public:
    enum class DetachResult { Refused, Deferred, Freed };

    // For a slot that no other thread can change. Pairs with Load.
    void Reset(EndState state) { m_word.store(state.Bits(), kRelease); }
    // Pairs with Replace: whoever sees the end sees what the job wrote.
    [[nodiscard]] EndState Load() const { return EndState(m_word.load(kAcquire)); }

    // Puts `edge` first in the list of an unfinished job. `setNext` stores the rest of the list in it. `seen` comes in
    // as a state that the caller has loaded.
    template <class SetNext>
    bool Link(uint32_t generation, uint32_t edge, SetNext setNext, EndState& seen) {
        while (seen.IsUnfinished(generation)) {
            setNext(seen.FirstEdge());
            if (Replace(seen, seen.WithFirstEdge(edge))) return true;
        }
        return false;
    }

    // Sets the flag that makes the closing thread look for waiters. Returns false if the job has ended.
    bool AdmitWaiters(uint32_t generation, EndState& seen) {
        for (seen = Load(); seen.IsUnfinished(generation);) {
            if (seen.HasWaiters() || Replace(seen, seen.WithWaiters())) return true;
        }
        return false;
    }

    // Makes the job end through its family count. Returns false if the job is already sealed or has ended.
    bool AdmitChildren(uint32_t generation) {
        for (EndState seen = Load(); seen.IsUnfinished(generation) && !seen.IsSealed();) {
            if (seen.HasChildren() || Replace(seen, seen.WithChildren())) return true;
        }
        return false;
    }

    // For the thread that has claimed the job: refuses all children from now on. Returns false if it already has one.
    bool Seal() {
        for (EndState seen = Load(); !seen.HasChildren();) {
            if (Replace(seen, seen.Sealed())) return true;
        }
        return false;
    }

    // For the job's owner: publishes the outcome and takes the list of edges, in one step. If `seen` was detached the
    // slot is now free, and the caller recycles it; otherwise the caller may touch only its waiters.
    bool TryClose(EndState& seen, WaitResult outcome) {
        const uint32_t generation = seen.Generation();
        return Replace(seen, seen.IsDetached() ? EndState::Free(generation) : EndState::Ended(generation, outcome));
    }
    EndState Close(WaitResult outcome) {
        EndState seen = Load();
        while (!TryClose(seen, outcome)) {
        }
        return seen;
    }

    // Frees the slot of a job that has ended. If it returns true, the caller must recycle the slot.
    bool Release(uint32_t generation, EndState& seen) {
        // Guessing the usual state saves fetching the line twice, once to read and once to write.
        seen = EndState::Ended(generation, WaitResult::Completed);
        while (seen.HasEnded(generation)) {
            if (Replace(seen, EndState::Free(generation))) return true;
        }
        return false;
    }

    DetachResult Detach(uint32_t generation, EndState& seen) {
        for (seen = Load(); seen.IsLive(generation) && !seen.IsDetached();) {
            const bool ended = seen.HasEnded(generation);
            if (Replace(seen, ended ? EndState::Free(generation) : seen.Detached())) {
                return ended ? DetachResult::Freed : DetachResult::Deferred;
            }
        }
        return DetachResult::Refused;
    }

private:
    // Pairs with itself and with Load. Releases a new edge, or the job's work; acquires the edges, or the work of a job
    // that ended first.
    bool Replace(EndState& seen, EndState next) {
        CHIKA_ASSERT(seen.MayBecome(next));
        uint64_t bits = seen.Bits();
        const bool replaced = m_word.compare_exchange_strong(bits, next.Bits(), kAcqRel, kAcquire);
        seen = EndState(bits);
        return replaced;
    }

    typename S::template Atomic<uint64_t> m_word;
};

using EndWord = BasicEndWord<Sync>;

}  // namespace chika::jobs::detail
