// How large a scenario is, worked out without building it, so that an absurd one is refused at once.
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

// Real numbers, because the sizes that are about to be refused overflow integers.
struct Size {
    double tasks = 0;
    double dependencies = 0;  // between the nodes of a dag
    double workNs = 0;
};

// One start of a step.
Size SizeOf(const Step& step);
// One repetition.
Size SizeOf(const Scenario& scenario);

// How many of `frames` frames the step's "every" leaves.
inline uint32_t EligibleFrames(const Step& step, uint32_t frames) {
    return (frames - 1) / step.every + 1;
}

// In how many of `frames` frames the step starts. Its "chance" picks which, but not how many.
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
