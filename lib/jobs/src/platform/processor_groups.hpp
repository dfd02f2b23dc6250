// Windows names a processor by its group and a bit in that group's mask.
#pragma once

#include <bit>
#include <cstdint>
#include <span>

namespace chika::jobs::platform {

struct Processor {
    uint32_t group = 0;
    uint64_t mask = 0;
};

inline uint32_t CountProcessors(std::span<const uint64_t> groups) {
    uint32_t count = 0;
    for (const uint64_t mask : groups) count += static_cast<uint32_t>(std::popcount(mask));
    return count;
}

// Counts round all the groups from 0.
inline Processor ProcessorAt(std::span<const uint64_t> groups, uint32_t position) {
    const uint32_t count = CountProcessors(groups);
    uint32_t skip = count == 0 ? 0 : position % count;
    for (uint32_t group = 0; group < groups.size(); ++group) {
        for (uint64_t left = groups[group]; left != 0; left &= left - 1) {
            if (skip-- == 0) return {group, uint64_t{1} << std::countr_zero(left)};
        }
    }
    return {};
}

}  // namespace chika::jobs::platform
