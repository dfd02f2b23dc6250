#include "check/comparison.hpp"

#include <algorithm>
#include <cmath>

#include "results/summary.hpp"

namespace chika::bench {

Verdict Decide(const Change& change, double threshold) {
    if (!change.interval) return Verdict::Inconclusive;
    const auto [low, high] = *change.interval;
    if (low > threshold) return Verdict::Slower;
    if (high < -threshold) return Verdict::Faster;
    return low >= -threshold && high <= threshold ? Verdict::Unchanged : Verdict::Inconclusive;
}

double ThresholdFor(const Finding& finding, double threshold, double minChangeNs) {
    return std::max(threshold, minChangeNs / std::exp(LogTime(Median(finding.baselineNs))));
}

size_t Comparison::Count(Verdict verdict) const {
    return std::ranges::count(findings, verdict, &Finding::verdict);
}

Outcome Comparison::Overall() const {
    if (interrupted) return Outcome::Interrupted;
    if (Count(Verdict::Error) > 0 || Count(Verdict::Skipped) + Count(Verdict::Removed) == findings.size()) {
        return Outcome::Error;
    }
    if (Count(Verdict::Failed) + Count(Verdict::Slower) > 0) return Outcome::Failed;
    return Count(Verdict::Inconclusive) > 0 ? Outcome::Inconclusive : Outcome::Passed;
}

}  // namespace chika::bench
