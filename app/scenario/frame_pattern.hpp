// The pattern "frame": a seeded graph with the shape of a game's frame.
#pragma once

#include <vector>

#include "scenario/scenario.hpp"

namespace chika::bench {

inline constexpr uint32_t kMaxFrameSystems = 10'000;

// Generates a first job, then about `systems` systems of one to five stages each, then a last job. The nodes take their
// work and their traits from `step`, and are in dependency order.
std::vector<Node> MakeFrameNodes(const Step& step, uint32_t systems, uint64_t seed);

}  // namespace chika::bench
