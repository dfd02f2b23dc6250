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
    // Returns results that describe this run, machine and build, with no cases and no calibration yet.
    Results Begin() const;
    // Returns `usual` with the options applied. Throws InputError.
    RoundSettings Rounds(RoundSettings usual) const;
    // Writes the results to --out, if that was given.
    void Save(const Results& results) const;
};

// Prints any warnings, and then `tables`. Returns the number of cases that failed.
size_t PrintResults(const Results& results, const Outputs& outputs, std::string_view tables);

// Calls MeasureInRounds with a progress bar and the guard against a busy machine. The guard needs `results.calibration`
// to be set.
void MeasureWithProgress(std::vector<GroupSweep> sweeps, RoundSettings settings, Results& results);

}  // namespace chika::bench
