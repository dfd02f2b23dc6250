#pragma once

#include "platform/sync.hpp"

#include <array>
#include <cstdint>

namespace chika::jobs::detail {

// Keeps the main thread and the workers on CPUs of their own while a background thread computes.
//
// Linux counts a background thread's time as load. Once the machine looks full, it stops searching for a free CPU when
// it wakes a thread. Two threads that have met on one CPU then stay there for hundreds of frames, while the background
// thread has another CPU to itself. So each thread claims the CPU that it is on, and a worker that finds its CPU
// claimed by another thread moves to one that nobody has claimed.
//
// The claims are only hints. A wrong one costs a needless move.
class CpuClaims {
public:
    static constexpr uint32_t kNoCpu = UINT32_MAX;

    // For the calling thread, which has that index. `claimed` is where it remembers its CPU between calls. Thread 0
    // belongs to the program, so it is never moved.
    void ClaimCurrentCpu(uint32_t thread, uint32_t& claimed);

private:
    // For each CPU, 1 + the index of the thread that has claimed it, or 0. CPUs with higher numbers are left alone.
    std::array<std::atomic<uint16_t>, 1024> m_claimants{};
};

}  // namespace chika::jobs::detail
