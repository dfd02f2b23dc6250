#include "support.hpp"

namespace chika::jobs::test {
namespace {

// Jobs that must not run on a thread that is inside the isolated wait.
class Isolated : public Jobs {
protected:
    void ScheduleIntruders() {
        for (const JobPriority priority : {JobPriority::High, JobPriority::Normal, JobPriority::Low}) {
            Spawn([this] { EXPECT_NE(holder.load(), std::this_thread::get_id()); }, {.priority = priority});
        }
    }

    // The main thread stays out where it can, so that one worker has to manage alone.
    template <class Work>
    void WaitAmongIntruders(Work scheduleWork) {
        const JobHandle job = jobs.Schedule("HoldsLock", [&] {
            holder = std::this_thread::get_id();
            ScheduleIntruders();
            const JobHandle work = scheduleWork();
            ScheduleIntruders();
            jobs.WaitIsolated(work);
            holder = std::thread::id();
            jobs.Release(work);
        });
        if (GetParam() != 0) SpinUntil([&] { return jobs.IsComplete(job); });
        Finish(job);
    }

    std::atomic<std::thread::id> holder;
    std::atomic<int> runs = 0;
};
INSTANTIATE_TEST_SUITE_P(Workers, Isolated, testing::Values(0, 1, 2, 4, 16), testing::PrintToStringParamName());

TEST_P(Isolated, WaitRunsALoopWhoseChunksWaitInTurn) {
    WaitAmongIntruders([&] {
        return ParallelFor(jobs, 40, 1, "Inner", [&](ParallelForRange) {
            const JobHandle first = jobs.Schedule("First", [&] { ++runs; });
            ScheduleIntruders();
            Finish({jobs.ScheduleAfter({first}, "Second", [&] { ++runs; }), first});
        });
    });
    EXPECT_EQ(runs, 80);
}

TEST_P(Isolated, WaitRunsPrerequisitesAndChildrenOfEveryPriority) {
    WaitAmongIntruders([&] {
        JobHandle last;
        for (int i = 0; i < 30; ++i) {
            const auto parent = [&] {
                jobs.Detach(jobs.ScheduleChild(jobs.CurrentJob(), "Child", [&] { ++runs; }));
                ScheduleIntruders();
            };
            const JobHandle next =
                jobs.ScheduleAfter({last}, "Link", parent, {.priority = static_cast<JobPriority>(i % 3)});
            jobs.Detach(std::exchange(last, next));
        }
        return last;
    });
    EXPECT_EQ(runs, 30);
}

TEST_P(Isolated, WaitFindsWorkThatAnOutsideThreadMakesReady) {
    JobCounter read(jobs, 1);
    std::thread reader([&] {
        AwaitParks(1);
        read.Signal();
    });
    WaitAmongIntruders([&] { return jobs.ScheduleAfter({read}, "Uses", [&] { ++runs; }); });
    reader.join();
    EXPECT_EQ(runs, 1);
}

TEST_F(JobsTest, AnIsolatedWaitSeesWhatAJobThatParkedEarlierIsWaitingFor) {
    Start(0);
    JobCounter started(jobs, 1);
    const JobHandle work = jobs.Schedule("Work", [&] {
        const JobHandle first = jobs.Schedule("First", Nothing);
        started.Signal();
        Finish({jobs.ScheduleAfter({first}, "Second", Nothing), first});
    });
    jobs.Wait(started);
    jobs.WaitIsolated(work);
    EXPECT_TRUE(jobs.Release(work));
}

TEST_F(JobsTest, AnIsolatedWaitRunsWhatItsWorkIsWaitingForOnAnotherThread) {
    Start(1);
    const auto work = [&] { Finish(jobs.Schedule("Inner", Nothing, JobTarget::WorkerOnly)); };
    const auto holder = [&] {
        const JobHandle onMain = jobs.Schedule("Work", work, JobTarget::MainThread);
        jobs.WaitIsolated(onMain);
        EXPECT_TRUE(jobs.Release(onMain));
    };
    Finish(jobs.Schedule("HoldsLock", holder, JobTarget::WorkerOnly));
}

TEST_F(JobsTest, AnIsolatedWaitDoesNotResumeAnUnrelatedStack) {
    Start(1);
    JobCounter earlier(jobs, 1);
    JobCounter inner(jobs, 1);
    bool locked = false;
    const JobHandle parked = jobs.Schedule("Parked", [&] {
        jobs.Wait(earlier);
        EXPECT_FALSE(locked);
    });
    AwaitParks(1);
    const JobHandle holder = jobs.Schedule("HoldsLock", [&] {
        locked = true;
        earlier.Signal();
        jobs.WaitIsolated(inner);
        locked = false;
    });
    AwaitParks(2);
    inner.Signal();
    FinishWithoutHelp(parked);
    Finish(holder);
}

TEST_F(JobsTest, AnIsolatedWaitForACounterThatOnlyAnUnrelatedJobSignalsGivesUp) {
    Start(0, {}, {.isolationPatienceMilliseconds = 20});
    JobCounter signal(jobs, 1);
    const JobHandle inPlace = jobs.Schedule("Waits", [&] { jobs.Wait(signal); });
    Spawn([&] { signal.Signal(); });
    EXPECT_EQ(jobs.TryWaitIsolated(signal), WaitResult::WouldDeadlock);
    EXPECT_EQ(jobs.TryWaitIsolated(inPlace), WaitResult::WouldDeadlock);
    EXPECT_THROW_IF_ABLE(jobs.WaitIsolated(signal), JobUsageError);
    Finish(inPlace);
}

TEST_F(JobsTest, OfTwoIsolatedWaitsForJobsThatOnlyTheOtherThreadMayRunOneGivesUp) {
    Start(1, {}, {.isolationPatienceMilliseconds = 20});
    Latch both(2);
    std::atomic<int> gaveUp = 0;
    const auto waitFor = [&](JobTarget target) {
        both.ArriveAndWait();
        const ScopedJob job(jobs, jobs.Schedule("Elsewhere", Nothing, target));
        gaveUp += jobs.TryWaitIsolated(job.Handle()) == WaitResult::WouldDeadlock ? 1 : 0;
    };
    const JobHandle onWorker = jobs.Schedule("Worker", [&] { waitFor(JobTarget::MainThread); }, JobTarget::WorkerOnly);
    waitFor(JobTarget::WorkerOnly);
    Finish(onWorker);
    EXPECT_GE(gaveUp, 1);
}

// With no patience at all, so that any wrong verdict shows.
TEST_F(JobsTest, AnIsolatedWaitDoesNotGiveUpOnAMainThreadThatHasYetToPump) {
    Start(1, {}, {.isolationPatienceMilliseconds = 0});
    const JobHandle job = jobs.Schedule("Worker", [&] {
        const ScopedJob onMain(jobs, jobs.Schedule("Main", Nothing, JobTarget::MainThread));
        Spawn(Nothing, {JobTarget::WorkerOnly});
        EXPECT_EQ(jobs.TryWaitIsolated(onMain.Handle()), WaitResult::Completed);
    });
    AwaitParks(1);
    const detail::Runtime& runtime = detail::ScopedContext(jobs)->GetRuntime();
    SpinUntil([&] { return runtime.Sum(detail::Count::EntriesLookedAt) > 50 || jobs.GetStatistics().parkedWaits > 1; });
    Finish(job);
}

TEST_F(JobsTest, AJobThatWaitsForTheIsolatedWaitAboveItIsACycle) {
    Start(0);
    Finish(jobs.Schedule("Outer", [&] {
        const auto inner = [this, outer = jobs.CurrentJob()] {
            EXPECT_EQ(jobs.TryWait(outer), WaitResult::WouldDeadlock);
        };
        jobs.WaitIsolated(ScopedJob(jobs, jobs.Schedule("Inner", inner)).Handle());
    }));
}

}  // namespace
}  // namespace chika::jobs::test
