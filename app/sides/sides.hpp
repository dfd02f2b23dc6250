// Runs the processes of `check`. The baseline and the candidate alternate until check/pairs.hpp reaches a verdict.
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
    // Called before each process, with the fraction of the total budget that is spent and the name of what runs next.
    std::function<void(double done, std::string_view name)> progress = [](double, std::string_view) {};

    double CommandTimeoutNs() const;
};

// The shortest default timeout for a process, however small the budget is.
inline constexpr double kLeastTimeoutNs = 10e9;

// Uses the traces to explain the slower findings, and copies them to CheckSettings::tracesFolder if that is set.
// `prefix` starts the names of the copies, to keep those of different cases apart.
void UseTraces(const BothSides<std::string>& traces, const std::string& prefix, const CheckSettings& settings,
               Comparison& comparison, std::span<Finding> findings);

// Calls `run` between the prepare and cleanup commands. Their time counts towards the budget, but is not measured.
// Cleanup runs even if preparing or `run` fails. Throws InputError if either command fails.
Turn RunPrepared(const CheckSettings& settings, Side side, const std::function<Turn()>& run);

}  // namespace chika::bench
