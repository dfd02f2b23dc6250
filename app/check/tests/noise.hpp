#pragma once

#include <cmath>
#include <numbers>

#include "support/random.hpp"

namespace chika::bench {

// A factor around 1 whose logarithm is normal.
inline double NoiseFactor(Random& random, double deviation) {
    const double radius = std::sqrt(-2 * std::log(1 - random.Fraction()));
    return std::exp(deviation * radius * std::cos(2 * std::numbers::pi * random.Fraction()));
}

}  // namespace chika::bench
