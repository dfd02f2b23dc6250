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
    size_t budgets = 1;  // the number of cases whose time budgets share the cost of this run
    // If either of these messages is set, the turn has no readings.
    std::string failure{};     // it crashed or hung
    std::string unreadable{};  // it ran, but what it wrote is incomplete or cannot be read

    double CostNs() const { return elapsedNs / static_cast<double>(std::max<size_t>(budgets, 1)); }
};

// Chooses which side runs first in each pair. Both go first equally often, in a random order, so that periodic load on
// the machine cannot favour one side.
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

// A case that looks slower when its time budget runs out may continue, up to this multiple of the budget.
inline constexpr double kBudgetsIfSlower = 4;

// Runs pairs until each case has a verdict or its budget is spent. It always runs the minimum number of pairs for a
// verdict, whatever the budget. Throws InputError if the two turns of a pair have no case in common.
std::vector<Finding> SamplePairs(const std::function<Turn(Side)>& run, const PairPlan& plan);

}  // namespace chika::bench
