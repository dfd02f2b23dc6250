// The processes behind `check`: two sides take turns until the rule in check/pairs.hpp has its answer.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "check/pairs.hpp"

namespace chika::bench {

template <class Value>
struct BothSides {
    Value baseline;
    Value candidate;
};

struct CheckSettings {
    double budgetNs = 0;              // for each case
    std::optional<double> timeoutNs;  // for each process; by default it follows from the budget
    uint64_t seed = 0;
    std::string tracesFolder;      // where a trace of each side is kept, or empty
    std::string prepare, cleanup;  // shell commands, or empty
    // Before each process: the part of the whole budget that is gone, and what runs next.
    std::function<void(double done, std::string_view name)> progress = [](double, std::string_view) {};

    double CommandTimeoutNs() const;
};

// No process is taken for hung before this, however small the budget.
inline constexpr double kLeastTimeoutNs = 10e9;

// Explains the slower findings from those traces, and keeps the traces if the settings ask for that. `prefix` tells
// them from those of other cases.
void UseTraces(const BothSides<std::string>& traces, const std::string& prefix, const CheckSettings& settings,
               Comparison& comparison, std::span<Finding> findings);

// Calls `run` between the prepare and cleanup commands, whose time counts towards the budget alone. The second runs
// however the first or `run` ends. Throws InputError if either fails.
Turn RunPrepared(const CheckSettings& settings, Side side, const std::function<Turn()>& run);

}  // namespace chika::bench
