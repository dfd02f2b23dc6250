// Turns the microbenchmarks into cases. Each sample comes from a child process that runs the `gbench` command. Every
// release has that command, so an older build can be measured alternately with this one.
#pragma once

#include <string>
#include <vector>

#include "measure/rounds.hpp"
#include "support/name_pattern.hpp"

namespace chika::bench {

// The engine name under which results list ChikaJobs in the baseline build.
inline constexpr std::string_view kBaselineEngine = "baseline";

struct MicroSettings {
    std::string program;
    std::string baselineProgram;  // may be empty
    std::vector<std::string> engines;
    std::vector<uint32_t> threads;
    std::string calibrationPath;
    NamePattern only;
    bool atRest = false;  // measure an idle pool instead of the shapes
};

// Returns a group for each benchmark. Throws InputError if none matches, or if a program cannot list its benchmarks.
GroupSweep MicroCases(const MicroSettings& settings);

}  // namespace chika::bench
