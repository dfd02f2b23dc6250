// The benchmarks of `gbench` as cases. Each process is a run of that command, which every release has, so an older
// build can take turns with this one.
#pragma once

#include <string>
#include <vector>

#include "measure/rounds.hpp"
#include "support/name_pattern.hpp"

namespace chika::bench {

// In results: our own scheduler, in the other build.
inline constexpr std::string_view kBaselineEngine = "baseline";

struct MicroSettings {
    std::string program;
    std::string baselineProgram;  // may be empty
    std::vector<std::string> engines;
    std::vector<uint32_t> threads;
    std::string calibrationPath;
    NamePattern only;
    bool atRest = false;  // the benchmarks of a pool at rest, in place of the shapes
};

// A group for each benchmark. Throws InputError if there is none, or a program cannot list its own.
GroupSweep MicroCases(const MicroSettings& settings);

}  // namespace chika::bench
