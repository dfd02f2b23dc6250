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
    if (finding.CountsMissedFrames()) return threshold;
    return std::max(threshold, minChangeNs / std::exp(LogTime(Median(finding.baselineNs))));
}

bool LooksSlower(const Finding& finding, double threshold, double minChangeNs) {
    return finding.verdict == Verdict::Inconclusive && finding.change &&
           finding.change->estimate > ThresholdFor(finding, threshold, minChangeNs);
}

bool Comparison::IsUnproven(const Finding& finding) const {
    if (strict && (finding.verdict == Verdict::Inconclusive || finding.verdict == Verdict::Removed)) return true;
    return LooksSlower(finding, threshold, minChangeNs);
}

void Comparison::Warn(std::string warning) {
    if (std::ranges::count(warnings, warning) == 0) warnings.push_back(std::move(warning));
}

size_t Comparison::Count(Verdict verdict) const {
    return std::ranges::count(findings, verdict, &Finding::verdict);
}

Outcome Comparison::Overall() const {
    if (interrupted) return Outcome::Interrupted;
    const size_t untimed = Count(Verdict::New) + Count(Verdict::Removed) + Count(Verdict::Skipped);
    if (Count(Verdict::Error) > 0 || untimed == findings.size()) return Outcome::Error;
    if (Count(Verdict::Failed) + Count(Verdict::Slower) > 0) return Outcome::Failed;
    const bool inDoubt = Count(Verdict::Inconclusive) > 0 || (strict && Count(Verdict::Removed) > 0);
    return inDoubt ? Outcome::Inconclusive : Outcome::Passed;
}

}  // namespace chika::bench
