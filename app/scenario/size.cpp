#include "scenario/size.hpp"

#include <fmt/format.h>

#include <cmath>

#include "scenario/patterns.hpp"
#include "support/duration.hpp"
#include "support/error.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

// Returns how many jobs may exist at once. A step counts once for each frame if it may outlive its frame, or if such a
// step or the next frame depends on it.
double LiveJobs(const Scenario& scenario) {
    std::vector<bool> kept(scenario.steps.size());
    for (size_t i = 0; i < kept.size(); ++i) {
        const Step& step = scenario.steps[i];
        for (const uint32_t prerequisite : step.afterPrevious) kept[prerequisite] = true;
        if (!step.OutlivesFrame()) continue;
        kept[i] = true;
        for (const uint32_t prerequisite : step.after) kept[prerequisite] = true;
    }
    double live = 0;
    for (size_t i = 0; i < kept.size(); ++i) {
        const Step& step = scenario.steps[i];
        const bool jobForEachTask = step.type == StepType::Dag || step.type == StepType::Burst;
        const double jobs = !step.nodes.empty() ? static_cast<double>(step.nodes.size())
                            : jobForEachTask    ? SizeOf(step).tasks
                                                : 1;
        live += jobs * (kept[i] ? scenario.FrameCount() : 1);
    }
    return live;
}

}  // namespace

Size SizeOf(const Step& step) {
    Size size;
    switch (step.type) {
        case StepType::Job: size.tasks = 1; break;
        case StepType::Burst: size.tasks = step.count; break;
        case StepType::ForkJoin: size.tasks = std::round(std::pow(step.fanout, step.depth)); break;
        case StepType::ParallelFor:
            size.tasks = ChunkCount(step.count, step.grain);
            size.workNs = step.count * step.work.timeNs;
            return size;
        case StepType::Dag:
            if (step.pattern) size = PatternSize(step);
            break;
    }
    size.workNs = size.tasks * step.work.timeNs;
    for (const Node& node : step.nodes) {
        size.tasks += node.count == 0 ? 1 : ChunkCount(node.count, node.grain);
        size.dependencies += static_cast<double>(node.after.size());
        size.workNs += node.work.timeNs * std::max(node.count, 1U);
    }
    return size;
}

Size SizeOf(const Scenario& scenario) {
    Size total;
    for (const Step& step : scenario.steps) {
        const Size size = SizeOf(step);
        const uint32_t starts = StartCount(step, scenario.FrameCount());
        total.tasks += size.tasks * starts;
        total.dependencies += size.dependencies * starts;
        total.workNs += size.workNs * starts;
    }
    return total;
}

void CheckCaseCount(double cases) {
    if (cases <= kMaxCases) return;
    throw InputError(fmt::format("{} cases are over the limit of {}: sweep fewer values, engines or thread counts",
                                 FormatCount(cases), FormatCount(kMaxCases)));
}

void CheckLimits(const Scenario& scenario, const JsonValue& place) {
    const auto check = [&](double amount, uint32_t limit, std::string_view what) {
        if (amount <= limit) return;
        const std::string shown = amount < 1e15 ? FormatCount(amount) : fmt::format("{:.1e}", amount);
        place.Fail(fmt::format("{} {} are over the limit of {}", shown, what, FormatCount(limit)));
    };
    const double frames = scenario.FrameCount();
    const Size total = SizeOf(scenario);
    check(total.tasks, kMaxTasks, "tasks in a repetition");
    check(LiveJobs(scenario), kMaxLiveJobs, "nodes and burst jobs at once");

    double dependencies = 0;
    double drawnItems = 0;
    double submitters = 0;
    double stepsAndLoops = 0;
    double tasksOfAllSteps = 0;
    for (const Step& step : scenario.steps) {
        dependencies += SizeOf(step).dependencies;
        if (step.from == BurstSource::Outside) submitters += step.submitters;
        if (step.type == StepType::ParallelFor && step.work.distribution != Distribution::Fixed) {
            drawnItems += step.count;
        }
        tasksOfAllSteps += SizeOf(step).tasks;
        ++stepsAndLoops;
        for (const Node& node : step.nodes) {
            stepsAndLoops += node.count != 0 ? 1 : 0;
            if (node.work.distribution != Distribution::Fixed) drawnItems += node.count;
        }
    }
    check(frames * stepsAndLoops, kMaxStepRuns, "steps and loops over all frames");
    check(tasksOfAllSteps, kMaxTasks, "tasks in a frame");  // even a step that never starts takes room in the plan
    check(dependencies, kMaxDependencies, "dependencies in a frame");
    check(submitters, kMaxSubmitters, "outside threads");
    check(drawnItems, kMaxTasks, "loop items with random costs");

    const double durationNs = std::max(total.workNs, frames * scenario.framePeriodNs);
    if (durationNs > kMaxRepetitionNs) {
        place.Fail(fmt::format("a repetition would take {:.3g} s on one thread, which is over the limit of {}",
                               durationNs / 1e9, FormatDuration(kMaxRepetitionNs)));
    }
}

}  // namespace chika::bench
