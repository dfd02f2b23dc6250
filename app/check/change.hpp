// How much slower the candidate is than the baseline, and how sure that is. docs/ci.md explains the method.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "results/results.hpp"

namespace chika::bench {

// The probability that every interval of a comparison contains its true change. It holds across all cases at once, and
// however often the intervals are checked.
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

// Returns the logarithm of a time. It is finite even for zero, which a coarse clock can report.
double LogTime(double nanoseconds);
// Returns the critical value that Student's t exceeds with probability `risk`.
double StudentBound(double degreesOfFreedom, double risk);

// Estimates the median ratio over pairs of runs. This is a sequential sign test, so its confidence interval stays valid
// when it is checked after every pair.
//
// Whatever the noise, each pair's ratio is below the true median with probability 1/2, like a coin that falls heads.
// The interval runs from the k-th smallest ratio to the k-th largest. Its lower end is too high only if fewer than k
// coins fell heads, and the upper end is symmetric. The probability that this has happened after any pair so far is
// computed exactly. k grows only while that probability stays within an allowance, which approaches the total risk as
// pairs are added (alpha spending).
class PairedChange {
public:
    // The risk of error is divided among `cases` intervals (the Bonferroni correction).
    explicit PairedChange(size_t cases);

    void Add(double baselineNs, double candidateNs);
    // Needs at least one pair.
    Change Current() const;

    // The fewest pairs that give an interval.
    static size_t LeastPairs(size_t cases);

private:
    void TossCoin();

    double m_risk;                    // the allowed probability of error, for one end of the interval
    double m_spent = 0;               // the probability that this end has been wrong after any pair so far
    std::vector<double> m_heads{1};   // the probability of each count of heads with no error so far
    size_t m_rank = 0;                // k
    std::vector<double> m_logRatios;  // sorted
};

// Estimates the change from cases that ran in interleaved rounds. The estimate is the geometric mean of the rounds'
// ratios, trimmed by 20% at each end so that a disturbed round has little effect. The interval is Tukey and
// McLaughlin's, which is not sequential. Needs at least one ratio.
Change ChangeOverRounds(std::span<const double> ratios);
// Returns the ratio of two cases' medians, which is what tables show, with the interval from ChangeOverRounds. The
// interval is widened to contain that ratio, so that the two never disagree on which case is faster.
Change ChangeOfMedian(const Series& baseline, const Series& candidate);
// Returns candidate / baseline for each round that both sides took part in.
std::vector<double> RatiosByRound(std::span<const double> baselineNs, std::span<const double> candidateNs);

// The factor by which two processes of the same program may differ through noise alone. docs/ci.md has the measurement.
inline constexpr double kNoiseBetweenProcesses = 2;

// Estimates the change from runs that were not paired, with Yuen's trimmed-mean interval on log times. It is not
// sequential. Outliers are trimmed once a side has five samples. If a side has only one sample, its noise is unknown,
// so the interval extends by a factor of kNoiseBetweenProcesses in each direction.
Change UnpairedChange(std::span<const double> baselineNs, std::span<const double> candidateNs, size_t cases);

}  // namespace chika::bench
