#pragma once

#include <span>

namespace chika::bench {

// Interpolated between ranks; 0 for no samples.
double Quantile(std::span<const double> samples, double fraction);
inline double Median(std::span<const double> samples) {
    return Quantile(samples, 0.5);
}

// Half the distance between the quartiles, as a fraction of the median.
double Spread(std::span<const double> samples);

}  // namespace chika::bench
