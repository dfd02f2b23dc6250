#pragma once

#include "worker/runtime.hpp"

#include <algorithm>
#include <cstdint>

namespace chika::jobs::detail {

// How ParallelForAndWait cuts some items, given what one is thought to cost.
struct RangePlan {
    uint32_t size = 1;  // of a range, at most
    uint32_t lead = 0;  // how many more items the caller takes than the first thread to join it
    // Too few ranges to survive a wrong guess, so each thread times its first few items and may plan again.
    bool probes = false;

    // `itemCost` is in ticks, or 0 if it is not known.
    static RangePlan For(const Runtime& runtime, uint32_t count, float itemCost) {
        const uint64_t threads = runtime.WorkerCount() + 1;
        const auto sizeFor = [count](uint64_t ranges, uint32_t lead) {
            return static_cast<uint32_t>((count + uint64_t{lead} - 1) / ranges + 1);
        };
        if (itemCost == 0) return {sizeFor(threads * kRangesForEachThread, 0)};
        const auto ticks = static_cast<uint64_t>(std::min(itemCost * static_cast<float>(count), 1e18F));
        if (ticks < runtime.TicksIn(kSerialNanoseconds)) return {count, 0, true};

        const uint64_t ranges =
            std::max({std::min(threads * kRangesForEachThread, ticks / runtime.TicksIn(kShortestRangeNanoseconds)),
                      std::min(threads, ticks / runtime.TicksIn(kShareNanoseconds)),
                      ticks / runtime.TicksIn(kLongestRangeNanoseconds)});
        if (ranges > 3) return {sizeFor(ranges, 0), 0, ranges < threads * kSafeRangesForEachThread};
        const auto delay = static_cast<float>(runtime.TicksIn(kHelperDelayNanoseconds));
        const auto lead = static_cast<uint32_t>(std::min(delay / itemCost, static_cast<float>(count) / 2));
        return {sizeFor(2, lead), lead, true};
    }

    static uint32_t ProbeSize(uint32_t items) { return std::max(items / 32, 1U); }
    // Whether a range that will take this long was planned on a wrong guess.
    static bool IsTooLong(const Runtime& runtime, float ticks) {
        return ticks > static_cast<float>(runtime.TicksIn(4 * kShortestRangeNanoseconds));
    }

    // A loop shorter than this is over before another thread could have helped.
    static constexpr uint64_t kSerialNanoseconds = 1500;
    // What a thread's first range should take at least, and any further one.
    static constexpr uint64_t kShareNanoseconds = 750;
    static constexpr uint64_t kShortestRangeNanoseconds = 2500;
    static constexpr uint64_t kLongestRangeNanoseconds = 100'000;
    static constexpr uint32_t kRangesForEachThread = 64;
    static constexpr uint32_t kSafeRangesForEachThread = 4;
    // How much later than the caller a searching thread starts.
    static constexpr uint64_t kHelperDelayNanoseconds = 450;
};

}  // namespace chika::jobs::detail
