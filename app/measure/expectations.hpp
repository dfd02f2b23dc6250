#pragma once

#include <span>

#include "measure/point.hpp"

namespace chika::bench {

// Holds each point's expectations against its case on our scheduler with the most threads, and notes there those that
// it misses. Returns their number.
size_t JudgeExpectations(std::span<const Point> points, std::span<Case> cases);

}  // namespace chika::bench
