#include "support.hpp"

namespace chika::jobs::test {
namespace {

constexpr JobOptions kHigh{.priority = JobPriority::High};
constexpr JobOptions kNormal{.priority = JobPriority::Normal};
constexpr JobOptions kLow{.priority = JobPriority::Low};

TEST_F(JobsTest, HighRunsNewestFirstThenNormalThenLow) {
    Start(1);
    Latch gate;
    const JobHandle occupied = OccupyWorker(gate);
    std::string order;
    const auto add = [&](char letter, JobOptions options) {
        return jobs.Schedule("Ordered", [&order, letter] { order += letter; }, options);
    };
    const JobOptions highOnWorker{.target = JobTarget::WorkerOnly, .priority = JobPriority::High};
    const std::vector all{add('l', kLow),         add('1', kHigh), add('n', kNormal),
                          add('2', highOnWorker), add('3', kHigh), occupied};
    gate.CountDown();
    for (const JobHandle job : all) FinishWithoutHelp(job);
    EXPECT_EQ(order, "321nl");
}

TEST_F(JobsTest, SpawnsChildrenAndChunksInheritPriorityButDependentsDoNot) {
    Start(0);
    std::string order;
    const auto note = [&](char letter) { return [&order, letter] { order += letter; }; };
    const JobHandle high = jobs.Schedule(
        "High",
        [&] {
            Spawn(note('s'));
            jobs.Detach(ParallelFor(jobs, 1, 1, "Loop", [&](ParallelForRange) { order += 'k'; }));
            Spawn(note('n'), kNormal);
        },
        kHigh);
    jobs.Detach(jobs.ScheduleChild(high, "Child", note('c')));
    jobs.Detach(jobs.ScheduleAfter({high}, "Dependent", note('n')));
    jobs.Detach(high);
    Spawn(note('n'));
    jobs.Shutdown();
    EXPECT_EQ(order, "cksnnn");
}

TEST_P(Jobs, AHighJobCanWaitForALowOneBehindManyNormalOnes) {
    const JobHandle low = jobs.Schedule("Low", Nothing, kLow);
    const JobHandle afterLow = jobs.ScheduleAfter({low}, "AfterLow", Nothing, kLow);
    for (int i = 0; i < 1000; ++i) Spawn(Nothing);
    Finish({jobs.Schedule("High", [&] { jobs.Wait(afterLow); }, kHigh), afterLow, low});
}

TEST_F(JobsTest, AWorkerWithAParkedJobLeavesLowJobsWhileOthersCanProgress) {
    Start(2);
    Latch gate;
    const JobHandle running = OccupyWorker(gate);
    // What parks is a Low job that the High one runs in place.
    const JobHandle high =
        jobs.Schedule("High", [&] { Finish(jobs.Schedule("Inner", [&] { jobs.Wait(running); }, kLow)); }, kHigh);
    AwaitParks(1);
    const JobHandle low = jobs.Schedule("Low", [&] { SpinUntil([&] { return jobs.IsComplete(high); }); }, kLow);
    // Each of these makes the worker go through its whole search.
    for (int i = 0; i < 5; ++i) {
        FinishWithoutHelp(jobs.Schedule("Normal", Nothing));
        SpinUntil([&] { return jobs.GetStatistics().sleepingWorkers == 1 || jobs.GetState(low) != JobState::Queued; });
        EXPECT_EQ(jobs.GetState(low), JobState::Queued);
    }
    gate.CountDown();
    FinishWithoutHelp(low);
    Finish({high, running});
}

TEST_P(WithWorkers, LowJobsRunWhenEveryWorkerIsWaitingForThem) {
    JobCounter signal(jobs, 1);
    Latch oneEach(static_cast<int>(GetParam()));
    std::vector<JobHandle> all(GetParam());
    for (JobHandle& job : all) {
        job = jobs.Schedule(
            "High",
            [&] {
                oneEach.ArriveAndWait();
                jobs.Wait(signal);
            },
            kHigh);
    }
    AwaitParks(all.size());
    all.push_back(jobs.Schedule("Low", [&] { signal.Signal(); }, kLow));
    for (const JobHandle job : all) FinishWithoutHelp(job);
}

TEST_F(JobsTest, AWorkerStopsLeavingLowJobsWhenAJobReschedulesItselfUntilTheyHaveRun) {
    Start(1);
    std::atomic<bool> ticking = false;
    std::atomic<bool> done = false;
    const std::function<void()> tick = [&] {
        ticking = true;
        if (!done) Spawn(std::cref(tick), {JobTarget::MainThread});
    };
    const JobHandle waiter = jobs.Schedule(
        "Waiter",
        [&] {
            SpinUntil([&] { return ticking.load(); });
            Finish(jobs.ScheduleAfter({Spawn(Nothing, kLow)}, "After", Nothing));
            done = true;
        },
        JobTarget::WorkerOnly);
    Spawn(std::cref(tick), {JobTarget::MainThread});
    Finish(waiter);
    jobs.Shutdown();
}

TEST_F(JobsTest, WithNoWorkersLowLoopsTakeTurnsByChunksAndNotByTheClock) {
    Start(0);
    std::string order;
    const JobHandle loop = ParallelFor(
        jobs, 2, 1, "Low",
        [&](ParallelForRange) {
            order += 'L';
            Spawn([&] { order += 'n'; }, kNormal);
        },
        kLow);
    Finish({jobs.ScheduleAfter({loop}, "After", Nothing), loop});
    jobs.Shutdown();
    EXPECT_EQ(order, "LnLn");
}

TEST_F(JobsTest, ASettingCapsTheWorkersThatRunLowJobs) {
    Start(6, {.maxLowPriorityWorkers = 2});
    Latch gate;
    std::atomic<int> started = 0;
    const auto body = [&] {
        ++started;
        gate.Wait();
    };
    const std::vector all{jobs.Schedule("Low", body, kLow), jobs.Schedule("Low", body, kLow),
                          ParallelFor(jobs, 8, 1, "LowLoop", [&](ParallelForRange) { body(); }, kLow)};
    SpinUntil([&] { return started >= 2 && jobs.GetStatistics().sleepingWorkers == 4; });
    FinishWithoutHelp(jobs.Schedule("Normal", Nothing));
    EXPECT_EQ(started, 2);
    gate.CountDown();
    for (const JobHandle job : all) FinishWithoutHelp(job);
    EXPECT_EQ(started, 10);
}

TEST_F(JobsTest, AHighJobGetsInBetweenALoopsChunks) {
    Start(1);
    std::string order;
    FinishWithoutHelp(ParallelFor(jobs, 3, 1, "Loop", [&](ParallelForRange range) {
        order += 'c';
        if (range.chunkIndex == 0) Spawn([&] { order += 'H'; }, kHigh);
    }));
    EXPECT_EQ(order, "cHcc");
}

// The worker is stuck in chunk 0. The main thread splits off chunks 2 and 3, and then comes back for chunk 1.
TEST_F(JobsTest, AHighJobGoesBeforeChunksThatAThreadTakesOverFromAnother) {
    Start(1);
    Latch gate;
    std::atomic<bool> isStuck = false;
    std::string order;
    const JobHandle loop = ParallelFor(jobs, 4, 1, "Loop", [&](ParallelForRange range) {
        if (range.begin == 0) {
            isStuck = true;
            return gate.Wait();
        }
        order += std::to_string(range.begin);
        if (range.begin == 3)
            jobs.Detach(jobs.Schedule("Urgent", [&] { order += 'H'; }, {.priority = JobPriority::High}));
        if (range.begin == 1) gate.CountDown();
    });
    SpinUntil([&] { return isStuck.load(); });
    Finish(loop);
    jobs.Shutdown();
    EXPECT_EQ(order, "23H1");
}

}  // namespace
}  // namespace chika::jobs::test
