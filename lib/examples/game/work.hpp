#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

namespace game {

using Clock = std::chrono::steady_clock;

// Stands in for the game's own code. It computes for about that many microseconds on a desktop processor.
inline void Work(double microseconds) {
    constexpr double kStepsPerMicrosecond = 600;
    thread_local uint64_t state = 1;
    uint64_t value = state;
    for (auto steps = static_cast<uint64_t>(microseconds * kStepsPerMicrosecond); steps > 0; --steps)
        value = (value ^ value >> 29) * 0x9e3779b97f4a7c15;
    state = value;
    std::atomic_signal_fence(std::memory_order_seq_cst);  // so that the compiler keeps the work in its place
}

}  // namespace game
