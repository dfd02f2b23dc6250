#pragma once

#include "queues/work_deque.hpp"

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
    // How long nothing may run before an isolated wait gives up.
    uint32_t isolationPatienceMilliseconds = 2000;
    uint32_t leastDeadEdgesToSweep = 4096;
};

}  // namespace chika::jobs::detail
