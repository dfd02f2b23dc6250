#pragma once

#include "event_block.hpp"

#include <string>
#include <thread>

namespace chika::profiler::detail {

// One thread's name and recorded events. The registry's mutex guards every field, except that the thread itself appends
// to `current` and increments `dropped` without it.
struct ThreadLog {
    struct HeldBlock {
        std::shared_ptr<const EventBlock> block;
        uint64_t filledAt = UINT64_MAX;  // a sequence number that orders all threads' blocks by when they filled
    };

    uint32_t id = 0;
    std::thread::id thread = std::this_thread::get_id();
    std::string name;
    ThreadRole role = ThreadRole::Other;
    uint64_t bornTicks = 0;
    uint64_t exitTicks = 0;  // 0 while it lives

    uint64_t captureNumber = 0;     // the capture that the fields below belong to
    std::vector<HeldBlock> blocks;  // the oldest first
    uint64_t blocksEnd = 0;         // the number of the next event, for use when `blocks` is empty
    // Only the thread replaces this, since it may be in the middle of an append when a new capture starts.
    std::shared_ptr<EventBlock> current;
    std::atomic<uint64_t> dropped = 0;  // since the last block was filled

    uint64_t EndOfBlocks() const { return blocks.empty() ? blocksEnd : blocks.back().block->End(); }
    uint64_t Recorded() const { return EndOfBlocks() + dropped.load(std::memory_order_relaxed); }
    bool IsKnown() const { return !name.empty() || role != ThreadRole::Other; }
};

}  // namespace chika::profiler::detail
