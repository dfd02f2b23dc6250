#include "check/comparison.hpp"

#include <algorithm>

namespace chika::bench {

Verdict Decide(const Change& change, double threshold) {
    if (!change.interval) return Verdict::Inconclusive;
    const auto [low, high] = *change.interval;
    if (low > threshold) return Verdict::Slower;
    if (high < -threshold) return Verdict::Faster;
    return low >= -threshold && high <= threshold ? Verdict::Unchanged : Verdict::Inconclusive;
}

size_t Comparison::Count(Verdict verdict) const {
    return std::ranges::count(findings, verdict, &Finding::verdict);
}

Verdict Comparison::Gravest() const {
    return findings.empty() ? Verdict::Skipped : std::ranges::min_element(findings, {}, &Finding::verdict)->verdict;
}

}  // namespace chika::bench
