#pragma once

#include "queues/work_deque.hpp"
#include "storage/slot_pool.hpp"

#include <cstdint>
#include <optional>

namespace chika::jobs::detail {

// Settings that only tests change, to reach in a moment what takes a real program days.
struct Tuning {
    uint32_t dequeCapacity = WorkDeque::kMaximumCapacity;
    uint32_t firstQueuePosition = 0;
    std::optional<uint32_t> firstGeneration{};
    uint32_t searchMicroseconds = 100;
    std::optional<uint32_t> workerThatFailsToStart{};
    bool refusesBackgroundThreads = false;
    uint32_t leastDeadEdgesToSweep = 4096;
    uint32_t mostExtraSlots = SlotPool::kMostExtraSlots;
    // Beyond this many fibers, the pool acts as if the operating system had refused.
    uint32_t mostFibers = UINT32_MAX;
    // How long a fiber must have been unused before its memory is given back.
    uint32_t fiberIdleMilliseconds = 1000;
};

}  // namespace chika::jobs::detail
