#include "platform/clock.hpp"

#include <chika/profiler/detail/recorder.hpp>

namespace chika::profiler::detail {
namespace {

struct ClockPair {
    uint64_t ticks = 0;
    std::chrono::steady_clock::time_point time;
};

// The tightest of a few readings, since any one of them may be interrupted.
ClockPair ReadBothClocks() {
    ClockPair best;
    uint64_t bestWidth = UINT64_MAX;
    for (int attempt = 0; attempt < 4; ++attempt) {
        const uint64_t before = ReadTicks();
        const auto time = std::chrono::steady_clock::now();
        const uint64_t width = ReadTicks() - before;
        if (width < bestWidth) {
            bestWidth = width;
            best = {before + width / 2, time};
        }
    }
    return best;
}

const ClockPair& FirstReading() {
    static const ClockPair first = ReadBothClocks();
    return first;
}

// Taken as the program loads, so the rate is measured over time that passes anyway.
[[maybe_unused]] const ClockPair& g_readingAtLoad = FirstReading();

}  // namespace

uint64_t Ticks() noexcept {
    return ReadTicks();
}

double NanosecondsPerTick() noexcept {
    using namespace std::chrono_literals;
    static std::atomic<double> settled{0};
    if (const double known = settled.load(std::memory_order_relaxed); known != 0) return known;

    const ClockPair& first = FirstReading();
    ClockPair now = ReadBothClocks();
    while (now.time - first.time < 200us || now.ticks == first.ticks) now = ReadBothClocks();
    const std::chrono::duration<double, std::nano> elapsed = now.time - first.time;
    const double rate = elapsed.count() / static_cast<double>(now.ticks - first.ticks);
    if (elapsed > 100ms) settled.store(rate, std::memory_order_relaxed);
    return rate;
}

}  // namespace chika::profiler::detail
