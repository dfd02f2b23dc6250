#include "engines/chika_setup.hpp"

#include <algorithm>

#include "scenario/size.hpp"

namespace chika::bench {
namespace {

uint64_t JobsAtOnce(const Plan& plan, uint32_t threads) {
    // A detached job frees its slot a moment after it has signalled its end.
    uint64_t total = threads;
    uint64_t forked = 0;
    for (const PlanStep& step : plan.steps) {
        const Step& settings = step.settings;
        const uint64_t starts = settings.OutlivesFrame() ? StartCount(settings, plan.frames) : 1;
        total += starts * (step.endVertex - step.firstVertex);
        // The step may need a counter or a hand-over job for its end, and a join job for the previous frame's steps.
        if (!plan.threads.empty()) total += starts;
        if (!settings.afterPrevious.empty()) total += plan.frames;
        if (settings.prebuilt) total += 1 + threads + (step.endVertex - step.firstVertex);
        if (settings.type == StepType::Burst) total += starts * (step.tasks + 1);
        // Allow for one path from the root to a leaf on each running or parked stack. If the pool fills up anyway, a
        // fork runs inline.
        constexpr uint64_t kStacksForEachThread = 16;
        if (settings.type == StepType::ForkJoin) {
            forked += std::min(starts * step.tasks, kStacksForEachThread * threads * settings.depth * settings.fanout);
        }
    }
    return total + std::min<uint64_t>(forked, kMaxLiveJobs);
}

}  // namespace

jobs::JobSystemCreateInfo CreateInfoFor(const Plan& plan, uint32_t threads) {
    const SchedulerSettings& settings = plan.scheduler;
    jobs::JobSystemCreateInfo info;
    info.workerCount = threads - 1;
    info.jobCapacity = static_cast<uint32_t>(
        std::max<uint64_t>(settings.jobCapacity.value_or(info.jobCapacity), JobsAtOnce(plan, threads)));
    if (settings.stackSize) info.stackSize = *settings.stackSize;
    if (settings.maxStacks) info.maxStacks = *settings.maxStacks;
    if (settings.maxLowPriorityWorkers) info.maxLowPriorityWorkers = *settings.maxLowPriorityWorkers;
    info.pinWorkers = settings.pinWorkers;
    info.measureTimes = settings.measureTimes;
    // The scenario asked for these failures, and verification finds any other.
    info.onUnhandledFailure = [](auto&&...) {};
    return info;
}

Statistics Totals(const jobs::JobSystemStatistics& statistics) {
    return {
        {"submittedJobs", statistics.submittedJobs},
        {"completedJobs", statistics.completedJobs},
        {"failedJobs", statistics.failedJobs},
        {"cancelledJobs", statistics.cancelledJobs},
        {"rejectedJobs", statistics.rejectedJobs},
        {"executedChunks", statistics.executedChunks},
        {"localPops", statistics.localPops},
        {"injectionPops", statistics.injectionPops},
        {"successfulSteals", statistics.successfulSteals},
        {"parkedWaits", statistics.parkedWaits},
        {"queueWaitNanoseconds", statistics.queueWaitNanoseconds},
        {"executionNanoseconds", statistics.executionNanoseconds},
    };
}

}  // namespace chika::bench
