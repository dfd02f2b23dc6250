// How much slower the candidate is than the baseline, and how sure that is. docs/ci.md explains the method.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "results/results.hpp"

namespace chika::bench {

// The chance that all intervals of one comparison hold their true changes, at every look.
inline constexpr double kConfidence = 0.95;

// All are fractions of the baseline's time: 0.1 is 10% slower.
struct Interval {
    double low = 0;
    double high = 0;
};

struct Change {
    double estimate = 0;
    std::optional<Interval> interval;  // not set: too few samples to bound it
};

// Finite also for a time of zero, which is a clock that did not tick.
double LogTime(double nanoseconds);
// What Student's t exceeds with a chance of `risk`.
double StudentBound(double degreesOfFreedom, double risk);

// The median ratio over pairs of runs, with an interval that may be looked at after every pair.
//
// Whatever the noise, a pair's ratio falls below the true median as often as a coin falls heads. So the k-th smallest
// ratio is too high only if fewer than k of the coins fell heads. The chance of that happening at any look so far is
// worked out exactly, and k grows only while it stays within an allowance that never reaches the whole risk.
class PairedChange {
public:
    // `cases` is the number of intervals that share the risk.
    explicit PairedChange(size_t cases);

    void Add(double baselineNs, double candidateNs);
    // Needs at least one pair.
    Change Current() const;

    // The fewest pairs that give an interval.
    static size_t LeastPairs(size_t cases);

private:
    void TossCoin();

    double m_risk;                    // for one end of the interval
    double m_spent = 0;               // the chance that this end has been wrong at some look
    std::vector<double> m_heads{1};   // the chance of each count of heads, where it has not
    size_t m_rank = 0;                // k
    std::vector<double> m_logRatios;  // sorted
};

// For runs that took turns in rounds, looked at once: the geometric mean of the rounds' ratios with a fifth trimmed
// from each end, so that a disturbed round counts for little, and Tukey and McLaughlin's interval. Needs one ratio.
Change ChangeOverRounds(std::span<const double> ratios);
// The ratio of two cases' medians, as tables show them, with the interval that their rounds give. The interval is
// widened to hold that ratio, so that no two figures name different winners.
Change ChangeOfMedian(const Series& baseline, const Series& candidate);
// One for each round that both sides took part in.
std::vector<double> RatiosByRound(std::span<const double> baselineNs, std::span<const double> candidateNs);

// How many times longer one process of a program may take than another for no reason. docs/ci.md has the measurement.
inline constexpr double kNoiseBetweenProcesses = 2;

// For runs that were not paired, looked at once: Yuen's trimmed-mean interval on log times, which ignores outliers from
// five samples on. One sample on a side shows no noise, so the interval is then kNoiseBetweenProcesses either way.
Change UnpairedChange(std::span<const double> baselineNs, std::span<const double> candidateNs, size_t cases);

}  // namespace chika::bench
