#include "check/change.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

namespace chika::bench {
namespace {

// The number of pairs after which half of the risk may be spent. A smaller number would decide clear cases sooner, and
// noisy ones later.
constexpr double kHalfSpentAtPairs = 30;
constexpr double kTrimmedFromEachEnd = 0.2;

double RiskAtOneEnd(size_t cases) {
    return (1 - kConfidence) / 2 / static_cast<double>(cases);
}

struct TrimmedMean {
    double mean = 0;
    double variance = 0;  // of the mean
    double degreesOfFreedom = 0;
};

TrimmedMean TrimmedMeanOfLogs(std::span<const double> times) {
    std::vector<double> logs(times.size());
    std::ranges::transform(times, logs.begin(), LogTime);
    std::ranges::sort(logs);
    const auto count = static_cast<double>(logs.size());
    const auto trimmed = static_cast<ptrdiff_t>(count * kTrimmedFromEachEnd);
    const double kept = count - 2 * static_cast<double>(trimmed);
    const double mean = std::accumulate(logs.begin() + trimmed, logs.end() - trimmed, 0.0) / kept;
    if (kept < 2) return {mean};

    std::fill_n(logs.begin(), trimmed, logs.begin()[trimmed]);
    std::fill_n(logs.rbegin(), trimmed, logs.rbegin()[trimmed]);
    const double winsorizedMean = std::accumulate(logs.begin(), logs.end(), 0.0) / count;
    double squares = 0;
    for (const double value : logs) squares += (value - winsorizedMean) * (value - winsorizedMean);
    return {mean, squares / (kept * (kept - 1)), kept - 1};
}

double HalfWidth(const TrimmedMean& a, const TrimmedMean& b, double risk) {
    const double variance = a.variance + b.variance;
    if (variance == 0) return 0;
    const double shareOfA = a.variance / variance;
    const double shareOfB = b.variance / variance;
    const double degreesOfFreedom =
        1 / (shareOfA * shareOfA / a.degreesOfFreedom + shareOfB * shareOfB / b.degreesOfFreedom);
    return StudentBound(degreesOfFreedom, risk) * std::sqrt(variance);
}

}  // namespace

double LogTime(double nanoseconds) {
    constexpr double kPicosecond = 1e-3;
    return std::log(std::max(nanoseconds, kPicosecond));
}

double StudentBound(double degreesOfFreedom, double risk) {
    return -quantile(boost::math::students_t(degreesOfFreedom), risk);
}

PairedChange::PairedChange(size_t cases) : m_risk(RiskAtOneEnd(cases)) {}

void PairedChange::Add(double baselineNs, double candidateNs) {
    const double logRatio = LogTime(candidateNs) - LogTime(baselineNs);
    m_logRatios.insert(std::ranges::upper_bound(m_logRatios, logRatio), logRatio);
    TossCoin();
}

void PairedChange::TossCoin() {
    m_heads.push_back(0);
    for (size_t heads = m_heads.size() - 1; heads > m_rank; --heads) {
        m_heads[heads] = (m_heads[heads] + m_heads[heads - 1]) / 2;
    }
    m_heads[m_rank] /= 2;

    const auto pairs = static_cast<double>(m_logRatios.size());
    const double allowance = m_risk * pairs / (pairs + kHalfSpentAtPairs);
    while (m_spent + m_heads[m_rank] <= allowance) m_spent += m_heads[m_rank++];
}

Change PairedChange::Current() const {
    const size_t pairs = m_logRatios.size();
    Change change{std::expm1(std::midpoint(m_logRatios[(pairs - 1) / 2], m_logRatios[pairs / 2])), std::nullopt};
    if (m_rank > 0) {
        change.interval = {std::expm1(m_logRatios[m_rank - 1]), std::expm1(m_logRatios[pairs - m_rank])};
    }
    return change;
}

size_t PairedChange::LeastPairs(size_t cases) {
    PairedChange trial(cases);
    while (trial.m_rank == 0) trial.Add(1, 1);
    return trial.m_logRatios.size();
}

Change ChangeOverRounds(std::span<const double> ratios) {
    const TrimmedMean logRatio = TrimmedMeanOfLogs(ratios);
    Change change{std::expm1(logRatio.mean), std::nullopt};
    if (logRatio.degreesOfFreedom > 0) {
        const double halfWidth =
            StudentBound(logRatio.degreesOfFreedom, RiskAtOneEnd(1)) * std::sqrt(logRatio.variance);
        change.interval = {std::expm1(logRatio.mean - halfWidth), std::expm1(logRatio.mean + halfWidth)};
    }
    return change;
}

Change ChangeOfMedian(const Series& baseline, const Series& candidate) {
    Change change = ChangeOverRounds(RatiosByRound(baseline.ProcessMedians(), candidate.ProcessMedians()));
    change.estimate = std::expm1(LogTime(candidate.Median()) - LogTime(baseline.Median()));
    if (auto& interval = change.interval) {
        interval = {std::min(interval->low, change.estimate), std::max(interval->high, change.estimate)};
    }
    return change;
}

std::vector<double> RatiosByRound(std::span<const double> baselineNs, std::span<const double> candidateNs) {
    std::vector<double> ratios(std::min(baselineNs.size(), candidateNs.size()));
    for (size_t i = 0; i < ratios.size(); ++i) ratios[i] = std::exp(LogTime(candidateNs[i]) - LogTime(baselineNs[i]));
    return ratios;
}

Change UnpairedChange(std::span<const double> baselineNs, std::span<const double> candidateNs, size_t cases) {
    const TrimmedMean baseline = TrimmedMeanOfLogs(baselineNs);
    const TrimmedMean candidate = TrimmedMeanOfLogs(candidateNs);
    const double logRatio = candidate.mean - baseline.mean;
    const bool showsNoise = baseline.degreesOfFreedom > 0 && candidate.degreesOfFreedom > 0;
    const double halfWidth =
        showsNoise ? HalfWidth(baseline, candidate, RiskAtOneEnd(cases)) : std::log(kNoiseBetweenProcesses);
    return {std::expm1(logRatio), Interval{std::expm1(logRatio - halfWidth), std::expm1(logRatio + halfWidth)}};
}

}  // namespace chika::bench
