// The generated graphs: `depth` rows of up to `width` nodes, numbered row by row.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "scenario/scenario.hpp"
#include "scenario/size.hpp"

namespace chika::bench {

// The nodes and dependencies that ExpandPattern would give.
Size PatternSize(const Step& step);

// Calls `addNode` for each node in turn, with the numbers of its prerequisites, which are all smaller than its own.
void ExpandPattern(const Step& step, uint64_t seed, const std::function<void(std::span<const uint32_t>)>& addNode);

// The butterfly stages that connect every column of an fft with every other.
uint32_t FftStages(uint32_t width);

}  // namespace chika::bench
