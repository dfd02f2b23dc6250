// Computes the size of a scenario without building it, so that an oversized one is rejected at once.
#pragma once

#include <cmath>
#include <cstdint>

#include "scenario/scenario.hpp"

namespace chika::bench {

class JsonValue;

inline constexpr uint32_t kMaxTasks = 100'000'000;        // in a repetition
inline constexpr uint32_t kMaxLiveJobs = 10'000'000;      // nodes and burst jobs that may exist at once
inline constexpr uint32_t kMaxDependencies = 50'000'000;  // in a frame
inline constexpr uint32_t kMaxFrames = 100'000;
inline constexpr uint32_t kMaxStepRuns = 1'000'000;  // frames times steps, where a node that is a loop counts as a step
inline constexpr uint32_t kMaxFanout = 1024;
inline constexpr uint32_t kMaxForkDepth = 32;
inline constexpr uint32_t kMaxThreads = 1024;
inline constexpr uint32_t kMaxSubmitters = 256;  // outside threads, over all bursts
inline constexpr uint32_t kMaxOwnThreads = 16;   // as many as can be attached to a job system
inline constexpr uint32_t kMaxParameters = 64;
inline constexpr uint32_t kMaxSweepPoints = 10'000;
inline constexpr uint32_t kMaxCases = 100'000;  // of one command: combinations times engines times thread counts
inline constexpr double kMaxRepetitionNs = 3600e9;

// The counts are doubles, because those of an oversized scenario could overflow an integer.
struct Size {
    double tasks = 0;
    double dependencies = 0;  // between the nodes of a dag
    double workNs = 0;
};

// Returns the size of one run of the step.
Size SizeOf(const Step& step);
// Returns the size of one repetition of the scenario.
Size SizeOf(const Scenario& scenario);

// Returns how many of `frames` frames the step may start in, given its "every".
inline uint32_t EligibleFrames(const Step& step, uint32_t frames) {
    return (frames - 1) / step.every + 1;
}

// Returns how many of `frames` frames the step starts in. With a "chance", the frames are random but their number is
// not.
inline uint32_t StartCount(const Step& step, uint32_t frames) {
    return static_cast<uint32_t>(std::lround(step.chance * EligibleFrames(step, frames)));
}

// The tasks of a loop.
inline uint32_t ChunkCount(uint32_t count, uint32_t grain) {
    return (count - 1) / grain + 1;
}

// Throws InputError, naming the limit, if one command would have too many.
void CheckCaseCount(double cases);

// Fails at `place`, naming the limit, if the scenario is over one.
void CheckLimits(const Scenario& scenario, const JsonValue& place);

}  // namespace chika::bench
