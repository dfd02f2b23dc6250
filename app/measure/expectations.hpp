#pragma once

#include <span>

#include "measure/point.hpp"

namespace chika::bench {

// Checks each point's expectations against its ChikaJobs case with the most threads. Adds those that are not met to
// Case::unmet, and returns their total number.
size_t JudgeExpectations(std::span<const Point> points, std::span<Case> cases);

}  // namespace chika::bench
