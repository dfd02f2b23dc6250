#include "measure/scheduler_costs.hpp"

#include <algorithm>
#include <atomic>
#include <chika/jobs.hpp>
#include <cmath>
#include <thread>

#include "support/platform/clocks.hpp"

namespace chika::bench {
namespace {

// Other programs only ever add time, so the lower quartile is nearer the truth than the median.
template <class Sample>
int64_t LowerQuartileNs(const Sample& sample) {
    constexpr double kBudgetNs = 15e6;
    std::vector<double> samples;
    for (const double end = NowNs() + kBudgetNs; samples.size() < 8 || NowNs() < end;) samples.push_back(sample());
    std::ranges::sort(samples);
    return std::llround(samples[samples.size() / 4]);
}

double TimeEmptyJob(jobs::JobSystem& system) {
    constexpr int kJobs = 1000;
    const double start = NowNs();
    jobs::JobHandle last;
    for (int i = 0; i < kJobs; ++i) {
        const jobs::JobHandle next = system.ScheduleAfter({last}, "Cost", [] {});
        system.Detach(std::exchange(last, next));
    }
    system.Wait(last);
    system.Release(last);
    return (NowNs() - start) / kJobs;
}

// Returns the time from scheduling a job to its start on the worker. This thread polls instead of calling Wait, which
// would run the job here.
double TimeHandOver(jobs::JobSystem& system) {
    std::atomic<double> startedNs = 0;
    const double start = NowNs();
    const jobs::ScopedJob job(system, system.Schedule("Cost", [&] { startedNs = NowNs(); }));
    while (!system.IsComplete(job.Handle())) std::this_thread::yield();
    return startedNs - start;
}

double TimeWaking(jobs::JobSystem& system) {
    do {
        SleepFor(200e3);
    } while (system.GetStatistics().sleepingWorkers == 0);
    return TimeHandOver(system);
}

}  // namespace

std::optional<trace::SchedulerCosts> MeasureSchedulerCosts() {
    trace::SchedulerCosts costs;
    jobs::JobSystem system;
    if (jobs::AvailableCpuCount() < 2 || !system.Initialize({.workerCount = 0})) return std::nullopt;
    costs.jobNs = LowerQuartileNs([&] { return TimeEmptyJob(system); });
    system.Shutdown();

    if (!system.Initialize({.workerCount = 1})) return std::nullopt;
    costs.stealNs = LowerQuartileNs([&] { return TimeHandOver(system); });
    costs.wakeNs = LowerQuartileNs([&] { return TimeWaking(system); });
    // Reject the results if both threads seem to share one CPU. A steal is then not much faster than a wake-up, or a
    // wake-up takes a whole time slice.
    constexpr int64_t kLongestWakeNs = 500'000;
    if (costs.stealNs * 2 > costs.wakeNs || costs.wakeNs > kLongestWakeNs) return std::nullopt;
    return costs;
}

}  // namespace chika::bench
