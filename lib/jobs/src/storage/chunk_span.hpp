#pragma once

#include "platform/assert.hpp"
#include "platform/sync.hpp"

#include <cstdint>

namespace chika::jobs::detail {

// The chunks from `next` up to `end`.
struct Span {
    uint32_t next;
    uint32_t end;

    static Span From(uint64_t bits) { return {static_cast<uint32_t>(bits), static_cast<uint32_t>(bits >> 32)}; }
    [[nodiscard]] uint64_t Bits() const { return uint64_t{end} << 32 | next; }
    [[nodiscard]] uint32_t Size() const { return end - next; }
};

// The chunks that a range has left. Only its owner moves the front, and others only lower the end, so each chunk is
// taken once. The word orders nothing else: the range's reference count does that.
template <class S>
class BasicChunkSpan {
public:
    [[nodiscard]] Span Load() const { return Span::From(m_word.load(kRelaxed)); }

    // Only the owner may call the next three. Refill needs the span to be empty.
    void Refill(Span span) { m_word.store(span.Bits(), kRelaxed); }
    // On failure `seen` is refreshed.
    bool TryTakeFront(Span& seen, uint32_t count) {
        CHIKA_ASSERT(count != 0 && count <= seen.Size());
        return Replace(seen, {seen.next + count, seen.end});
    }
    // Returns the last `count` chunks that the owner took.
    void PutBack(uint32_t count) { m_word.fetch_sub(count, kRelaxed); }

    // Takes the back half. Sets `left` to the number of chunks that stay.
    Span SplitOff(uint32_t& left) {
        for (Span seen = Load();;) {
            left = seen.Size() / 2;
            const Span half{seen.next + left, seen.end};
            if (half.Size() == 0 || Replace(seen, {seen.next, half.next})) return half;
        }
    }

private:
    bool Replace(Span& seen, Span next) {
        uint64_t bits = seen.Bits();
        const bool replaced = m_word.compare_exchange_strong(bits, next.Bits(), kRelaxed, kRelaxed);
        seen = Span::From(bits);
        return replaced;
    }

    typename S::template Atomic<uint64_t> m_word;
};

using ChunkSpan = BasicChunkSpan<Sync>;

}  // namespace chika::jobs::detail
