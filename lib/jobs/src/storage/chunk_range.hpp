#pragma once

#include "storage/chunk_span.hpp"
#include "storage/entry.hpp"
#include "storage/ref_count.hpp"
#include "storage/ring_arena.hpp"

#include <cstdint>

namespace chika::jobs::detail {

class Context;

// Some of a loop's chunks. The range's owner takes them from the front, and other threads split halves off the back.
class alignas(kFalseSharingRange) ChunkRange {
public:
    // Describes the whole loop.
    struct Shape {
        const uint32_t count;
        const uint32_t grain;
        const uint32_t shuffleKey;
    };
    // Works on the range that the entry names, and returns false if it had nothing for this thread. The scheduling
    // loop reaches the code of loops only through this pointer.
    using Runner = bool (*)(Context& context, Entry entry, Taking taking) noexcept;

    [[nodiscard]] bool IsVacant() const { return m_users.IsVacant(); }
    // Makes a vacant record a range with one user, and returns its generation.
    uint32_t Fill(Runner runner, Entry loop, Span span, Shape shape, bool isOrphaned) {
        m_count = shape.count;
        m_grain = shape.grain;
        m_shuffleKey = shape.shuffleKey;
        m_runner.store(runner, kRelaxed);
        m_loop.store(loop, kRelease);  // pairs with Loop
        m_chunks.Refill(span);
        m_isOrphaned.store(isOrphaned, kRelease);  // pairs with IsOrphaned
        const uint32_t generation = m_users.Generation() + 1;
        m_users.Reset(generation);
        return generation;
    }

    // The owner holds one reference, and so does each thread that is looking at the range. Together they hold one
    // reference in the loop's family.
    [[nodiscard]] RefCount& Users() { return m_users; }
    [[nodiscard]] ChunkSpan& Chunks() { return m_chunks; }
    [[nodiscard]] Entry Loop() const { return m_loop.load(kAcquire); }
    [[nodiscard]] Runner GetRunner() const { return m_runner.load(kRelaxed); }
    // The caller must hold a reference to the range.
    [[nodiscard]] Shape GetShape() const { return {m_count, m_grain, m_shuffleKey}; }

    // An orphaned range has no owner, and the first thread to take it becomes the owner. These pair with each other.
    [[nodiscard]] bool IsOrphaned() const { return m_isOrphaned.load(kAcquire); }
    void Orphan() { m_isOrphaned.store(true, kRelease); }
    bool TryAdopt() { return m_isOrphaned.exchange(false, kAcqRel); }

private:
    RefCount m_users;
    ChunkSpan m_chunks;
    Atomic<Entry> m_loop;
    Atomic<Runner> m_runner;
    Atomic<bool> m_isOrphaned;
    uint32_t m_count;
    uint32_t m_grain;
    uint32_t m_shuffleKey;
};

using RangeArena = RingArena<ChunkRange, 16>;

}  // namespace chika::jobs::detail
