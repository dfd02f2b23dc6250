#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>

#if defined(_MSC_VER) && defined(_M_X64)
#include <intrin.h>
#endif

namespace chika::profiler::detail {

// The processor's constant-rate counter, which costs less than half of steady_clock.
inline uint64_t ReadTicks() noexcept {
#if defined(_MSC_VER) && defined(_M_X64)
    return __rdtsc();
#elif defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__) && defined(__GNUC__)
    uint64_t ticks = 0;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    return static_cast<uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count());
#endif
}

// While the machine is suspended, the counter keeps running or is reset, whereas steady_clock stops. Traces follow
// steady_clock. A thread must call TicksAsleep at this interval, and whenever the counter has gone backwards. It then
// learns of each sleep before it uses a reading taken after that sleep.
constexpr int64_t kAskAboutSleepEveryNs = 100'000'000;

// Returns the amount to subtract from a reading of the counter, to remove all sleeps so far.
uint64_t TicksAsleep() noexcept;
// Returns the counter minus TicksAsleep().
uint64_t AwakeTicks() noexcept;

std::mutex& ClockMutex();

}  // namespace chika::profiler::detail
