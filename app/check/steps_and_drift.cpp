#include "check/steps_and_drift.hpp"

#include <algorithm>
#include <cmath>

#include "check/change.hpp"
#include "results/summary.hpp"

namespace chika::bench {
namespace {

// The risk for a single analysis. A history is analysed again after every run, which makes the overall risk about five
// times as high.
constexpr double kRiskOfFalseAlarm = 0.005;

// Consecutive values, with their sums of squares and products about the means. x is the position.
struct Stretch {
    size_t first = 0;
    double count = 0, meanX = 0, meanY = 0, xx = 0, xy = 0, yy = 0;

    void Append(const Stretch& next) {
        const double dx = next.meanX - meanX;
        const double dy = next.meanY - meanY;
        const double share = next.count / (count + next.count);
        xx += next.xx + count * share * dx * dx;
        xy += next.xy + count * share * dx * dy;
        yy += next.yy + count * share * dy * dy;
        meanX += share * dx;
        meanY += share * dy;
        count += next.count;
    }
};

// Returns a one-element stretch for each value, except for outliers that are far from the median of the five values
// around them. A level that lasts for three or more values is kept.
std::vector<Stretch> WithoutSpikes(std::span<const double> values) {
    constexpr size_t kWindow = 2 * kFewestRunsAtALevel - 1;
    constexpr double kMedianDifferences = 4;  // 3.8 standard deviations of normal noise
    std::vector<double> differences(values.size() - 1);
    for (size_t i = 0; i < differences.size(); ++i) differences[i] = std::abs(values[i + 1] - values[i]);
    const double far = kMedianDifferences * Median(differences);

    std::vector<Stretch> all, kept;
    const size_t window = std::min(kWindow, values.size());
    for (size_t i = 0; i < values.size(); ++i) {
        all.push_back({i, 1, static_cast<double>(i), values[i]});
        const size_t first = std::min(i - std::min(i, window / 2), values.size() - window);
        if (std::abs(values[i] - Median(values.subspan(first, window))) <= far) kept.push_back(all.back());
    }
    return 2 * kept.size() > all.size() ? kept : all;
}

// Binary segmentation: splits recursively where the two means differ most significantly, until the stretches are too
// short to split. KeepRealSteps later removes the splits that are only noise.
std::vector<Stretch> CutAtEveryLikelyStep(const std::vector<Stretch>& values) {
    std::vector<Stretch> stretches;
    std::vector ends{values.size()};
    for (size_t first = 0; !ends.empty();) {
        const size_t end = ends.back();
        Stretch whole{first == 0 ? 0 : values[first].first};
        for (size_t i = first; i < end; ++i) whole.Append(values[i]);
        size_t cut = 0;
        double best = -1;
        double excess = 0;
        for (size_t i = first + 1; i + kFewestRunsAtALevel <= end; ++i) {
            excess += values[i - 1].meanY - whole.meanY;
            const double gain = excess * excess / static_cast<double>((i - first) * (end - i));
            if (i - first < kFewestRunsAtALevel || gain <= best) continue;
            best = gain;
            cut = i;
        }
        if (cut != 0) {
            ends.push_back(cut);
        } else {
            stretches.push_back(whole);
            first = end;
            ends.pop_back();
        }
    }
    return stretches;
}

// Least squares: a level for each stretch and, if it drifts, one slope for all.
struct LevelFit {
    std::vector<Stretch> stretches;
    bool drifts = false;
    double count = 0, slope = 0, xx = 0, squares = 0;

    void Solve() {
        double xy = 0;
        count = xx = squares = 0;
        for (const Stretch& stretch : stretches) {
            count += stretch.count;
            xx += stretch.xx;
            xy += stretch.xy;
            squares += stretch.yy;
        }
        slope = drifts && xx > 0 ? xy / xx : 0;
        constexpr double kRounding = 1e-12;
        squares = std::max(squares - slope * xy, kRounding);
    }

    double Freedom() const { return count - static_cast<double>(stretches.size()) - (drifts ? 1 : 0); }
    double Variance() const { return squares / std::max(Freedom(), 1.0); }
    double StepBefore(size_t i) const {
        return stretches[i].meanY - stretches[i - 1].meanY - slope * (stretches[i].meanX - stretches[i - 1].meanX);
    }
    double StandardErrorsBefore(size_t i) const {
        const double apart = stretches[i].meanX - stretches[i - 1].meanX;
        const double weight = 1 / stretches[i].count + 1 / stretches[i - 1].count + (drifts ? apart * apart / xx : 0);
        return std::abs(StepBefore(i)) / std::sqrt(Variance() * weight);
    }
    // The Bayesian information criterion (BIC). A step counts as two parameters: its size and its position.
    double Cost() const {
        return count * std::log(squares) + std::log(count) * (2.0 * stretches.size() + (drifts ? 1 : 0));
    }
};

// Merges neighbouring stretches, the least distinct first, until every remaining step is both large enough and
// statistically significant.
LevelFit KeepRealSteps(LevelFit fit, double leastStep, double risk) {
    for (fit.Solve(); fit.stretches.size() > 1; fit.Solve()) {
        // The Bonferroni correction: a step could have begun at any run, and in either direction.
        const double sure = StudentBound(fit.Freedom(), risk / (2 * fit.count));
        size_t weakest = 0;
        double least = HUGE_VAL;
        for (size_t i = 1; i < fit.stretches.size(); ++i) {
            const double errors = fit.StandardErrorsBefore(i);
            if (errors >= least || (errors >= sure && std::abs(fit.StepBefore(i)) >= leastStep)) continue;
            least = errors;
            weakest = i;
        }
        if (weakest == 0) break;
        fit.stretches[weakest - 1].Append(fit.stretches[weakest]);
        fit.stretches.erase(fit.stretches.begin() + static_cast<ptrdiff_t>(weakest));
    }
    return fit;
}

bool IsRealDrift(const LevelFit& fit, double leastChange, double risk) {
    if (fit.count < 2 * kFewestRunsAtALevel || std::abs(fit.slope) * (fit.count - 1) < leastChange) return false;
    return std::abs(fit.slope) >=
           StudentBound(fit.Freedom(), risk / (2 * fit.count)) * std::sqrt(fit.Variance() / fit.xx);
}

}  // namespace

StepsAndDrift FindStepsAndDrift(std::span<const double> timesNs, double threshold, size_t cases) {
    std::vector<double> logs(timesNs.size());
    std::ranges::transform(timesNs, logs.begin(), LogTime);
    const std::vector<Stretch> cut = CutAtEveryLikelyStep(WithoutSpikes(logs));
    const double least = std::log1p(threshold);
    const double risk = kRiskOfFalseAlarm / static_cast<double>(cases);
    const LevelFit level = KeepRealSteps({cut, false}, least, risk);
    const LevelFit sloped = KeepRealSteps({cut, true}, least, risk);
    const LevelFit& fit = IsRealDrift(sloped, least, risk) && sloped.Cost() < level.Cost() ? sloped : level;

    StepsAndDrift found;
    found.noise = std::sqrt(fit.Variance());
    const double sure = StudentBound(std::max(fit.Freedom(), 1.0), risk / (2 * fit.count));
    // Steps below the threshold are missing from the fit and would inflate the noise, so refit with them included.
    const double noise = std::min(found.noise, std::sqrt(KeepRealSteps({cut, false}, 0, risk).Variance()));
    found.leastVisibleStep = std::expm1(sure * noise * std::sqrt(4 / fit.count));
    if (fit.drifts) found.drift = std::expm1(fit.slope * (fit.count - 1));
    for (size_t i = 0; i < fit.stretches.size(); ++i) {
        const Stretch& stretch = fit.stretches[i];
        if (i > 0) found.steps.push_back({stretch.first, std::expm1(fit.StepBefore(i))});
        const size_t end = i + 1 < fit.stretches.size() ? fit.stretches[i + 1].first : logs.size();
        for (size_t x = stretch.first; x < end; ++x) {
            found.fittedNs.push_back(std::exp(stretch.meanY + fit.slope * (static_cast<double>(x) - stretch.meanX)));
        }
    }
    return found;
}

}  // namespace chika::bench
