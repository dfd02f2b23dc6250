// Every key and keyword of the format. A test checks that scenarios/schema/scenario.schema.json matches these lists.
#pragma once

#include <span>
#include <string_view>

#include "scenario/scenario.hpp"

namespace chika::bench {

using Words = std::span<const std::string_view>;

inline constexpr std::string_view kScenarioKeys[] = {"steps",      "version", "name",        "description",
                                                     "parameters", "frames",  "framePeriod", "scheduler",
                                                     "seed",       "$schema", "expect",      "threads"};
inline constexpr std::string_view kSchedulerKeys[] = {
    "workerCount", "jobCapacity", "pinWorkers", "stackSize", "maxStacks", "maxLowPriorityWorkers", "measureTimes"};
inline constexpr std::string_view kStepKeys[] = {
    "id",         "type",    "name",  "work",     "after", "target",        "priority", "failurePolicy", "fail",
    "background", "every",   "count", "grain",    "from",  "submitters",    "depth",    "fanout",        "width",
    "degree",     "pattern", "nodes", "prebuilt", "on",    "afterPrevious", "lock",     "chance"};
inline constexpr std::string_view kNodeKeys[] = {"id",       "work",          "after", "name", "target",
                                                 "priority", "failurePolicy", "fail",  "lock", "count",
                                                 "grain",    "reads",         "writes"};
inline constexpr std::string_view kWorkKeys[] = {"time", "kernel", "distribution", "spread"};

// In the order of each enumeration.
inline constexpr std::string_view kStepTypeWords[] = {"job", "parallelFor", "dag", "forkJoin", "burst"};
inline constexpr std::string_view kPatternWords[] = {"chain",     "stencil",  "tree",   "fft",
                                                     "wavefront", "allToAll", "random", "frame"};
inline constexpr std::string_view kKernelWords[] = {"compute", "memory", "sleep"};
inline constexpr std::string_view kDistributionWords[] = {"fixed", "uniform", "lognormal"};
inline constexpr std::string_view kTargetWords[] = {"anyWorker", "mainThread", "workerOnly", "background"};
inline constexpr std::string_view kPriorityWords[] = {"high", "normal", "low"};
inline constexpr std::string_view kFailurePolicyWords[] = {"cancel", "propagate", "runAnyway"};
inline constexpr std::string_view kBurstSourceWords[] = {"mainThread", "worker", "outside"};
inline constexpr std::string_view kExpectKeys[] = {"minSpeedup",  "minEfficiency",      "maxTime",
                                                   "maxCpu",      "maxOverheadPerTask", "maxFrameP50",
                                                   "maxFrameP99", "maxFrame",           "maxFailedJobs"};

constexpr Words WordsOf(Limit) {
    return kExpectKeys;
}
constexpr Words WordsOf(StepType) {
    return kStepTypeWords;
}
constexpr Words WordsOf(Pattern) {
    return kPatternWords;
}
constexpr Words WordsOf(Kernel) {
    return kKernelWords;
}
constexpr Words WordsOf(Distribution) {
    return kDistributionWords;
}
constexpr Words WordsOf(Target) {
    return kTargetWords;
}
constexpr Words WordsOf(Priority) {
    return kPriorityWords;
}
constexpr Words WordsOf(FailurePolicy) {
    return kFailurePolicyWords;
}
constexpr Words WordsOf(BurstSource) {
    return kBurstSourceWords;
}

template <class Enum>
constexpr std::string_view WordFor(Enum value) {
    return WordsOf(value)[static_cast<size_t>(value)];
}

}  // namespace chika::bench
