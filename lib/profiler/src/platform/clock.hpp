#pragma once

#include <chrono>
#include <cstdint>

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

}  // namespace chika::profiler::detail
