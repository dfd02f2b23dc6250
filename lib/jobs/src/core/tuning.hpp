#pragma once

#include "queues/work_deque.hpp"

#include <cstdint>
#include <functional>
#include <optional>

namespace chika::jobs::detail {

// Settings that only tests change, to reach in a moment what takes a real program days.
struct Tuning {
    uint32_t dequeCapacity = WorkDeque::kMaximumCapacity;
    uint32_t firstQueuePosition = 0;
    std::optional<uint32_t> firstGeneration{};
    uint32_t searchMicroseconds = 100;
    std::function<void(uint32_t worker)> beforeThreadStart{};
};

}  // namespace chika::jobs::detail
