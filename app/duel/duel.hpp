// The processes behind `check`: two sides take turns until the rule in check/pairs.hpp has its answer.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "check/comparison.hpp"

namespace chika::bench {

template <class Value>
struct BothSides {
    Value baseline;
    Value candidate;
};

struct DuelSettings {
    double budgetNs = 0;              // for each case
    std::optional<double> timeoutNs;  // for each process; by default it follows from the budget
    uint64_t seed = 0;
    // Before each process: the part of the whole budget that is gone, and what runs next.
    std::function<void(double done, std::string_view name)> progress = [](double, std::string_view) {};
};

// No process is taken for hung before this, however small the budget.
inline constexpr double kLeastTimeoutNs = 10e9;

}  // namespace chika::bench
