// Runs two sides in turns until it is clear which is slower.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "check/reading.hpp"
#include "support/random.hpp"

namespace chika::bench {

enum class Side { Baseline, Candidate };

// One run of one side.
struct Turn {
    std::vector<Reading> readings;
    double elapsedNs = 0;
    size_t budgets = 1;  // how many cases' budgets pay for it
    // If either is set, it has no readings.
    std::string failure{};     // it crashed or hung
    std::string unreadable{};  // it ran, but what it wrote is incomplete or cannot be read

    double CostNs() const { return elapsedNs / static_cast<double>(std::max<size_t>(budgets, 1)); }
};

// Tells which side goes first in each pair: each as often as the other, in an order that no rhythm of the machine's
// can follow.
class PairOrder {
public:
    explicit PairOrder(uint64_t seed) : m_random(seed) {}
    Side NextFirst();

private:
    Random m_random;
    uint32_t m_left = 0;  // in this block of pairs
    uint32_t m_baselineFirstLeft = 0;
};

struct PairPlan {
    double threshold = 0.05;
    double minChangeNs = 0;
    double budgetNs = 0;
    size_t series = 1;  // how many calls of SamplePairs share the risk of a wrong verdict
    uint64_t seed = 0;
    std::string name{};  // for the finding, if a turn fails
    NamePattern only{};
};

// A case that looks slower when the budget runs out gets this many budgets in all.
inline constexpr double kBudgetsIfSlower = 4;

// Takes at least the pairs that a verdict needs, whatever the budget. Throws InputError if the two turns of a pair
// share no case.
std::vector<Finding> SamplePairs(const std::function<Turn(Side)>& run, const PairPlan& plan);

}  // namespace chika::bench
