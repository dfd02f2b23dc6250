#pragma once

#include "worker/runtime.hpp"

#include <algorithm>
#include <cstdint>

namespace chika::jobs::detail {

// Chooses how many items one thread takes at a time from a loop whose grain is automatic. It starts from what the
// loop's name has cost before, and corrects that after each chunk. So a loop that turns out heavier than it was is cut
// finer from that point, and the items that are left stay within other threads' reach.
class GrainChooser {
public:
    // Enough that uneven items even out, and few enough that taking them costs little.
    static constexpr uint32_t kChunksForEachThread = 64;

    // For when the chunks must not depend on the clock.
    static uint32_t FixedFor(const Runtime& runtime, uint32_t count) {
        return count == 0 ? 1 : (count - 1) / ((runtime.WorkerCount() + 1) * kChunksForEachThread) + 1;
    }

    GrainChooser(const Runtime& runtime, NameCost& cost, uint32_t count)
        : m_cost(cost),
          m_ticksPerMicrosecond(static_cast<float>(runtime.TicksPerMicrosecond())),
          m_even(static_cast<float>(FixedFor(runtime, count))),
          m_most(static_cast<float>(LargestFor(runtime, count))),
          m_itemTicks(cost.ItemTicks()),
          m_chunkStart(Ticks()) {}
    GrainChooser(const GrainChooser&) = delete;
    GrainChooser& operator=(const GrainChooser&) = delete;
    ~GrainChooser() {
        if (m_items != 0) m_cost.NoteItemTicks(m_ticks / static_cast<float>(m_items));
    }

    // `remaining` is what this thread's range has left.
    [[nodiscard]] uint32_t Next(uint32_t remaining) const {
        float size = m_even;
        if (m_itemTicks != 0) {
            const float inMicrosecond = m_ticksPerMicrosecond / m_itemTicks;
            size = std::clamp(size, kShortestMicroseconds * inMicrosecond, kLongestMicroseconds * inMicrosecond);
            // Towards the end of a range the chunks shrink, so that the threads finish together.
            const float half = static_cast<float>(remaining) / 2;
            size = std::min(size, half > kLastMicroseconds * inMicrosecond ? half : 2 * half);
        }
        return std::clamp(static_cast<uint32_t>(std::min(size, m_most)), 1U, remaining);
    }

    // Whether another thread's range is worth splitting, which takes as long as the last chunk of a range does.
    [[nodiscard]] bool IsWorthSharing(uint32_t remaining) const {
        return static_cast<float>(remaining) * m_itemTicks > kLastMicroseconds * m_ticksPerMicrosecond;
    }

    // A chunk of that many items has just ended.
    void NoteChunk(uint32_t items) {
        const uint64_t now = Ticks();
        const auto ticks = static_cast<float>(now > m_chunkStart ? now - m_chunkStart : 1);
        m_chunkStart = now;
        m_ticks += ticks;
        m_items += items;
        // One cheap chunk may be followed by dear ones, so the chunks grow only in steps.
        m_itemTicks = std::max(ticks / static_cast<float>(items), m_itemTicks / 4);
    }

private:
    static uint32_t LargestFor(const Runtime& runtime, uint32_t count) {
        return count / std::min(2 * (runtime.WorkerCount() + 1), kMostChunksInShortLoop) + 1;
    }

    // A chunk costs about 50 ns to take and to time. A long one keeps urgent work waiting.
    static constexpr float kShortestMicroseconds = 2.5F;
    static constexpr float kLongestMicroseconds = 100;
    static constexpr float kLastMicroseconds = 0.4F;
    static constexpr uint32_t kMostChunksInShortLoop = 16;

    NameCost& m_cost;
    const float m_ticksPerMicrosecond;
    const float m_even;
    // Half a thread's share, or a sixteenth of the loop if that is more. It bounds the harm of a wrong guess.
    const float m_most;
    float m_itemTicks;
    uint64_t m_chunkStart;
    float m_ticks = 0;
    uint32_t m_items = 0;
};

}  // namespace chika::jobs::detail
