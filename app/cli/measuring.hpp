// What `run` and `micro` share: their options, their rounds and their results.
#pragma once

#include <optional>
#include <string>

#include "cli/command.hpp"
#include "cli/outputs.hpp"
#include "measure/rounds.hpp"

namespace chika::bench {

struct MeasuringOptions {
    std::optional<std::string> processes, attempts, within;
    std::string calibration, label, out;

    void AddTo(CLI::App& parser);
    // With no cases and no calibration yet.
    Results Begin() const;
    // `usual`, with what the options change. Throws InputError.
    RoundSettings Rounds(RoundSettings usual) const;
    // Writes the results, and prints `tables` and any warnings. Returns the number of cases that failed.
    size_t Conclude(const Results& results, const Outputs& outputs, std::string_view tables) const;
};

// Behind the guard against a busy machine, which uses the results' calibration.
void MeasureWithProgress(std::vector<GroupSweep> sweeps, RoundSettings settings, Results& results);

}  // namespace chika::bench
