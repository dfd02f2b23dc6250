#include "support.hpp"

namespace chika::jobs::test {
namespace {

TEST_P(Jobs, ThePumpRunsMainThreadJobsInOrderUpToItsLimit) {
    std::vector<int> order;
    for (int i = 0; i < 5; ++i) {
        Spawn([&, i] { order.push_back(jobs.IsMainThread() ? i : -1); }, {JobTarget::MainThread});
    }
    OnAnotherThread([&] { EXPECT_EQ(jobs.PumpMainThreadJobs(), 0U); });
    EXPECT_EQ(jobs.PumpMainThreadJobs(0), 0U);
    EXPECT_EQ(jobs.PumpMainThreadJobs(2), 2U);
    EXPECT_EQ(jobs.PumpMainThreadJobs(), 3U);
    EXPECT_THAT(order, testing::ElementsAre(0, 1, 2, 3, 4));
}

TEST_P(Jobs, OnePumpRunsAJobThatReschedulesItselfOnce) {
    int runs = 0;
    const std::function<void()> again = [&] {
        if (++runs < 3) Spawn(std::cref(again), {JobTarget::MainThread});
    };
    Spawn(std::cref(again), {JobTarget::MainThread});
    for (int pump = 1; pump <= 3; ++pump) {
        EXPECT_EQ(jobs.PumpMainThreadJobs(), 1U);
        EXPECT_EQ(runs, pump);
    }
}

TEST_P(Jobs, OnePumpRunsAChainThatWasScheduledBeforeIt) {
    const JobHandle first = jobs.Schedule("First", Nothing, JobTarget::MainThread);
    const JobHandle second = jobs.ScheduleAfter({first}, "Second", Nothing, JobOptions{JobTarget::MainThread});
    EXPECT_EQ(jobs.PumpMainThreadJobs(), 2U);
    EXPECT_TRUE(jobs.Release(first) && jobs.Release(second));
}

TEST_F(JobsTest, WithNoWorkersThePumpRunsOtherJobsAndTheirChildren) {
    Start(0);
    const auto parent = [&] { jobs.Detach(jobs.ScheduleChild(jobs.CurrentJob(), "Child", Nothing)); };
    const JobHandle job =
        jobs.Schedule("Parent", parent, JobOptions{.target = JobTarget::WorkerOnly, .priority = JobPriority::Low});
    EXPECT_EQ(jobs.PumpMainThreadJobs(), 2U);
    EXPECT_TRUE(jobs.Release(job));
}

TEST_P(Jobs, AJobThatParksDoesNotHoldUpThePumpOrWaitThatRanIt) {
    for (const bool byWait : {false, true}) {
        JobCounter later(jobs, 1);
        const JobHandle parks = jobs.Schedule("Parks", [&] { jobs.Wait(later); }, JobTarget::MainThread);
        const auto letMainRun = [&] {
            if (byWait) {
                Finish(jobs.Schedule("Awaited", Nothing, JobTarget::MainThread));
            } else {
                jobs.PumpMainThreadJobs();
            }
        };
        letMainRun();
        EXPECT_EQ(jobs.GetState(parks), JobState::Running);
        later.Signal();
        letMainRun();
        EXPECT_TRUE(jobs.Release(parks));
    }
}

TEST_F(JobsTest, AHelpedJobThatParksDoesNotHoldUpTheMainThreadsWait) {
    Start(0);
    JobCounter later(jobs, 1);
    JobCounter started(jobs, 1);
    const JobHandle helped = jobs.Schedule("Helped", [&] {
        started.Signal();
        jobs.Wait(later);
    });
    jobs.Wait(started);
    later.Signal();
    Finish(jobs.Schedule("RunsInPlace", Nothing));
    EXPECT_TRUE(jobs.Release(helped));
}

TEST_P(Jobs, AMainThreadJobCanPump) {
    int inner = 0;
    Finish(jobs.Schedule(
        "Outer",
        [&] {
            Spawn([&] { ++inner; }, {JobTarget::MainThread});
            EXPECT_EQ(jobs.PumpMainThreadJobs(), 1U);
        },
        JobTarget::MainThread));
    EXPECT_EQ(inner, 1);
}

TEST_P(Jobs, ANestedPumpOrAnIsolatedWaitReachesWhatThePumpKeptForTheNext) {
    for (const bool isolated : {false, true}) {
        JobHandle kept;
        const JobOptions urgent{.target = JobTarget::MainThread, .priority = JobPriority::High};
        Spawn([&] { kept = jobs.Schedule("Kept", Nothing, urgent); }, {JobTarget::MainThread});
        Spawn(
            [&] {
                if (!isolated) {
                    EXPECT_EQ(jobs.PumpMainThreadJobs(), 1U);
                    return;
                }
                const JobHandle after = jobs.ScheduleAfter({kept}, "After", Nothing);
                jobs.WaitIsolated(after);
                jobs.Release(after);
            },
            {JobTarget::MainThread});
        jobs.PumpMainThreadJobs();
        Finish(kept);
    }
}

TEST_F(JobsTest, TheMainThreadHelpsButNotWithWorkerOnlyOrLowJobs) {
    Start(1);
    Latch gate;
    const JobHandle occupied = OccupyWorker(gate);
    const auto offMain = [&] { EXPECT_FALSE(jobs.IsMainThread()); };
    const JobHandle low = jobs.Schedule("Low", offMain, JobOptions{.priority = JobPriority::Low});
    const JobHandle workerOnly = jobs.Schedule("WorkerOnly", offMain, JobTarget::WorkerOnly);
    const JobHandle urgent =
        jobs.Schedule("Urgent", offMain, JobOptions{.target = JobTarget::WorkerOnly, .priority = JobPriority::High});
    JobCounter signal(jobs, 1);
    const JobHandle helped = jobs.Schedule("Helped", Nothing);
    std::thread outside([&] {
        SpinUntil([&] { return jobs.IsComplete(helped); });
        const detail::ScopedContext context(detail::Access::HolderOf(jobs));
        SpinUntil([&] { return context->GetRuntime().GetSleepers().IsAsleep(0); });
        signal.Signal();
    });
    jobs.Wait(signal);
    outside.join();
    for (const JobHandle job : {low, workerOnly, urgent}) EXPECT_EQ(jobs.GetState(job), JobState::Queued);
    gate.CountDown();
    Finish({workerOnly, urgent, helped, occupied});
    FinishWithoutHelp(low);
}

}  // namespace
}  // namespace chika::jobs::test
