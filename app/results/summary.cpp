#include "results/summary.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace chika::bench {

double Quantile(std::span<const double> samples, double fraction) {
    if (samples.empty()) return 0;
    std::vector<double> sorted(samples.begin(), samples.end());
    std::ranges::sort(sorted);
    const double rank = fraction * static_cast<double>(sorted.size() - 1);
    const auto below = static_cast<size_t>(rank);
    return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], rank - std::floor(rank));
}

double Spread(std::span<const double> samples) {
    const double median = Median(samples);
    return median > 0 ? (Quantile(samples, 0.75) - Quantile(samples, 0.25)) / 2 / median : 0;
}

}  // namespace chika::bench
