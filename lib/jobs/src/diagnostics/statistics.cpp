#include "diagnostics/statistics.hpp"

#include <chika/profiler/detail/recorder.hpp>

#include "worker/runtime.hpp"

#include <algorithm>

namespace chika::jobs::detail {
namespace {

uint64_t NanosecondsOf(uint64_t ticks) {
    return static_cast<uint64_t>(static_cast<double>(ticks) * profiler::detail::NanosecondsPerTick());
}

}  // namespace

JobSystemStatistics ReadStatistics(const Runtime& runtime) {
    JobSystemStatistics statistics;
    // Later stages are read first, so that a snapshot in mid-run never shows more ended than submitted.
    const uint64_t retracted = runtime.Sum(Count::Retracted);
    statistics.completedJobs = runtime.Sum(Count::Completed) - retracted;
    statistics.failedJobs = runtime.Sum(Count::Failed);
    statistics.cancelledJobs = runtime.Sum(Count::Cancelled);
    statistics.localPops = runtime.Sum(Count::LocalPops);
    statistics.injectionPops = runtime.Sum(Count::InjectionPops);
    statistics.successfulSteals = runtime.Sum(Count::Steals);
    const uint64_t notQueued = statistics.localPops + statistics.injectionPops + statistics.successfulSteals +
                               runtime.Sum(Count::Skipped) + runtime.Sum(Count::Held);
    statistics.submittedJobs = runtime.Sum(Count::Submitted);
    statistics.rejectedJobs = runtime.Sum(Count::Rejected);
    statistics.executedChunks = runtime.Sum(Count::Chunks);
    statistics.parkedWaits = runtime.Sum(Count::Parks);
    statistics.queueWaitNanoseconds = NanosecondsOf(runtime.Sum(Count::QueueTicks));
    statistics.executionNanoseconds = NanosecondsOf(runtime.Sum(Count::ExecutionTicks));

    const auto queued = static_cast<int64_t>(statistics.submittedJobs - notQueued);
    statistics.queuedJobs = static_cast<uint32_t>(std::clamp<int64_t>(queued, 0, UINT32_MAX));
    for (const Context& worker : runtime.Workers()) {
        statistics.activeWorkers += worker.IsIdle() ? 0 : 1;
        statistics.sleepingWorkers += runtime.GetSleepers().IsAsleep(worker.Index()) ? 1 : 0;
    }
    for (Context& context : runtime.ContextsInUse()) context.GetHooks().RestartSampling();
    return statistics;
}

void OfferStatisticsToProfiler(const Runtime& runtime) {
    profiler::detail::AddStatisticsSource(&runtime, [&runtime]() -> profiler::Statistics {
        const JobSystemStatistics now = ReadStatistics(runtime);
        return {{"submittedJobs", now.submittedJobs},
                {"completedJobs", now.completedJobs},
                {"failedJobs", now.failedJobs},
                {"cancelledJobs", now.cancelledJobs},
                {"rejectedJobs", now.rejectedJobs},
                {"executedChunks", now.executedChunks},
                {"localPops", now.localPops},
                {"injectionPops", now.injectionPops},
                {"successfulSteals", now.successfulSteals},
                {"parkedWaits", now.parkedWaits},
                {"queueWaitNanoseconds", now.queueWaitNanoseconds},
                {"executionNanoseconds", now.executionNanoseconds}};
    });
}

void WithdrawStatisticsFromProfiler(const Runtime& runtime) {
    profiler::detail::RemoveStatisticsSource(&runtime);
}

}  // namespace chika::jobs::detail
