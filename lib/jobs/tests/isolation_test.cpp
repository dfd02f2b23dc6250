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

// The helper cannot know the signaller, but runs the jobs that it has scheduled itself before it would hang.
TEST_F(JobsTest, IsolatedWorkOnAnotherThreadMayWaitForACounterThatItsOwnJobsSignal) {
    Start(1);
    const auto work = [&] {
        JobCounter parts(jobs, 3);
        for (int i = 0; i < 3; ++i) Spawn([&] { parts.Signal(); }, {JobTarget::WorkerOnly});
        jobs.Wait(parts);
    };
    const IsolationScope isolated(jobs);
    Finish(jobs.Schedule("Work", work, JobTarget::WorkerOnly));
}

TEST_F(JobsTest, AThreadWithAnUnrelatedParkedJobStillRunsTheSignallerForAnIsolatedWait) {
    Start(1);
    JobCounter quit(jobs, 1);
    const JobHandle parked = jobs.Schedule("Parked", [&] { jobs.Wait(quit); });
    AwaitParks(1);
    JobCounter read(jobs, 1);
    {
        const IsolationScope isolated(jobs);
        Spawn([&] { read.Signal(); });
        jobs.Wait(read);
    }
    quit.Signal();
    Finish(parked);
}

TEST_F(JobsTest, AWorkerWithIsolatedWorkParkedLeavesUnrelatedJobsWhileAReadIsSlow) {
    Start(1);
    JobCounter read(jobs, 1);
    std::atomic<bool> isLocked = true;
    std::atomic<bool> isWorkDone = false;
    std::thread disk([&] {
        AwaitParks(2);
        AwaitLooks(200);
        read.Signal();
    });
    {
        const IsolationScope isolated(jobs);
        const JobHandle work = jobs.Schedule(
            "Work", [&] { isWorkDone = jobs.TryWait(read) == WaitResult::Completed; }, JobTarget::WorkerOnly);
        AwaitParks(1);
        Spawn([&] { EXPECT_TRUE(isWorkDone); });
        Spawn([&] { EXPECT_FALSE(isLocked); }, {JobTarget::MainThread});
        EXPECT_EQ(jobs.TryWaitIsolated(work), WaitResult::Completed);
        isLocked = false;
        jobs.Release(work);
    }
    disk.join();
    jobs.Shutdown();
}

TEST_F(JobsTest, AnIsolatedWaitDoesNotRunTheChildrenOfALocksHolder) {
    Start(1);
    JobMutex mutex(jobs);
    std::atomic<bool> isIsolated = false;
    Latch isLocked;
    const auto holder = [&] {
        const std::lock_guard held(mutex);
        jobs.Detach(
            jobs.ScheduleChild(jobs.CurrentJob(), "Child", [&] { EXPECT_FALSE(jobs.IsMainThread() && isIsolated); }));
        isLocked.CountDown();
        AwaitLooks(50);
    };
    const JobHandle job = jobs.Schedule("Holder", holder, JobTarget::WorkerOnly);
    isLocked.Wait();
    isIsolated = true;
    const JobHandle wants = jobs.Schedule("Wants", [&] { const std::lock_guard held(mutex); });
    jobs.WaitIsolated(wants);
    isIsolated = false;
    Finish({wants, job});
}

TEST_F(JobsTest, ShutdownIsRefusedInsideAnIsolation) {
    Start(1);
    const IsolationScope isolated(jobs);
    EXPECT_FALSE(jobs.TryShutdown());
}

TEST_F(JobsTest, OfTwoIsolatedWaitsForJobsThatOnlyTheOtherThreadMayRunOneGivesUp) {
    Start(1);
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

TEST_F(JobsTest, AnIsolatedWaitDoesNotGiveUpOnAMainThreadThatHasYetToPump) {
    Start(1);
    const JobHandle job = jobs.Schedule("Worker", [&] {
        const ScopedJob onMain(jobs, jobs.Schedule("Main", Nothing, JobTarget::MainThread));
        Spawn(Nothing, {JobTarget::WorkerOnly});
        EXPECT_EQ(jobs.TryWaitIsolated(onMain.Handle()), WaitResult::Completed);
    });
    AwaitParks(1);
    AwaitLooks(50);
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
