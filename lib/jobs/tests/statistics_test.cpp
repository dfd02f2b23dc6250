#include "support.hpp"

#include <chrono>

namespace chika::jobs::test {
namespace {

TEST_P(Jobs, CountsIncludeAJobByTheTimeItsWaitReturns) {
    for (uint64_t round = 1; round <= 300; ++round) {
        const JobHandle failed = jobs.Schedule("Fails", Throw{"no"});
        Finish(jobs.Schedule("Completes", Nothing));
        EXPECT_EQ(Result(jobs.ScheduleAfter({failed}, "Cancelled", Nothing)), "cancelled");
        jobs.Release(failed);
        const JobSystemStatistics counts = jobs.GetStatistics();
        ASSERT_EQ(counts.submittedJobs, 3 * round);
        ASSERT_EQ(counts.completedJobs, round);
        ASSERT_EQ(counts.failedJobs, round);
        ASSERT_EQ(counts.cancelledJobs, round);
        ASSERT_EQ(counts.localPops + counts.injectionPops + counts.successfulSteals, 2 * round);
    }
}

TEST_F(JobsTest, GaugesAndSourcesAreExactAtRest) {
    Start(1);
    Latch gate;
    JobCounter later(jobs, 1);
    std::vector all{OccupyWorker(gate), jobs.ScheduleAfter({later}, "Held", Nothing), jobs.Schedule("Stolen", Nothing)};
    OnAnotherThread([&] { all.push_back(jobs.Schedule("Injected", Nothing)); });
    Finish(jobs.Schedule("Local", Nothing));
    JobSystemStatistics counts = jobs.GetStatistics();
    EXPECT_EQ(counts.queuedJobs, 2U);
    EXPECT_EQ(counts.activeWorkers, 1U);
    EXPECT_EQ(counts.sleepingWorkers, 0U);

    later.Signal();
    gate.CountDown();
    for (const JobHandle job : all) FinishWithoutHelp(job);
    counts = jobs.GetStatistics();
    EXPECT_EQ(counts.localPops, 1U);
    EXPECT_EQ(counts.successfulSteals, 2U);
    EXPECT_EQ(counts.injectionPops, 2U);
}

// Only bounds that hold however slow the machine is.
TEST_P(AtEachCount, TimesCoverTheWorkAndLeaveOutWaits) {
    using Clock = std::chrono::steady_clock;
    const auto work = [] {
        const auto end = Clock::now() + std::chrono::milliseconds(2);
        SpinUntil([&] { return Clock::now() >= end; });
    };
    for (const bool exact : {false, true}) {
        Start(GetParam(), {.measureTimes = exact});
        Fibonacci(jobs, 15);
        const JobSystemStatistics before = jobs.GetStatistics();
        const auto start = Clock::now();
        const JobHandle inner = jobs.Schedule("Inner", work, JobTarget::MainThread);
        work();
        Finish({jobs.Schedule("Outer", [&] { jobs.Wait(inner); }), inner});
        const auto wall = static_cast<double>(std::chrono::nanoseconds(Clock::now() - start).count());
        const JobSystemStatistics after = jobs.GetStatistics();
        const auto execution = static_cast<double>(after.executionNanoseconds - before.executionNanoseconds);
        EXPECT_GE(execution, 1.9e6);
        EXPECT_GE(static_cast<double>(after.queueWaitNanoseconds - before.queueWaitNanoseconds), 1.9e6);
        EXPECT_TRUE(GetParam() != 0 || execution <= 1.02 * wall - 1.9e6) << execution << " of " << wall;
        jobs.Shutdown();
    }
}

}  // namespace
}  // namespace chika::jobs::test
