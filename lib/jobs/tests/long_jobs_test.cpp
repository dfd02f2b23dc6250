// A thread that somebody is waiting for starts no long job that its wait does not need.
#include "support.hpp"

#include <chika/jobs/job_graph.hpp>

namespace chika::jobs::test {
namespace {

class LongJobs : public JobsTest {
protected:
    // One frame on two threads. The only worker is busy with the frame while `start` schedules other work, and stays so
    // until the main thread has looked at that work and gone to sleep. So whatever the main thread is willing to start,
    // it does start.
    void RunFrame(const std::function<void()>& start) {
        Latch isScheduled;
        const auto frame = [&] {
            isScheduled.Wait();
            const detail::Runtime& runtime = detail::ScopedContext(jobs)->GetRuntime();
            SpinUntil([&] { return runtime.GetSleepers().IsAsleep(0); });
        };
        const JobHandle job = jobs.Schedule("Frame", frame, JobTarget::WorkerOnly);
        SpinUntil([&] { return jobs.GetState(job) == JobState::Running; });
        start();
        isScheduled.CountDown();
        Finish(job);
    }

    auto Counted() {
        return [this] {
            LongWork();
            onMain += jobs.IsMainThread() ? 1 : 0;
            ++ran;
        };
    }
    void AwaitRuns(int count) {
        SpinUntil([&] { return ran == count && jobs.GetStatistics().activeWorkers == 0; });
    }

    std::atomic<int> onMain = 0;
    std::atomic<int> ran = 0;
};

TEST_F(LongJobs, TheMainThreadStartsNoDetachedOneFromItsFirstRun) {
    Start(1);
    JobGraph graph;
    graph.AddDependency(graph.Add("Short node", Nothing), graph.Add("Node", Counted()));
    const std::function<void()> ways[] = {
        [&] { Spawn(Counted()); },
        [&] { jobs.Detach(jobs.Schedule("Detached later", Counted())); },
        [&] { jobs.Detach(ParallelFor(jobs, 1, 1, "Loop", [work = Counted()](ParallelForRange) { work(); })); },
        [&] { jobs.Detach(graph.Run(jobs)); },
        [&] {
            const JobHandle parent = jobs.Schedule("Parent", Nothing);
            jobs.Detach(jobs.ScheduleChild(parent, "Child", Counted()));
            jobs.Detach(parent);
        },
        [&] {
            const JobHandle first = jobs.Schedule("First", Nothing);
            jobs.Detach(jobs.ScheduleAfter({first}, "Dependent", Counted()));
            Finish(first);
        },
    };
    int expected = 0;
    for (const auto& way : ways) {
        for (int frame = 0; frame < 4; ++frame) {
            RunFrame(way);
            AwaitRuns(++expected);
            ASSERT_EQ(onMain, 0) << "way " << &way - ways << ", frame " << frame;
        }
    }
}

TEST_F(LongJobs, NorOneWhoseHandleIsOnlyPolledFromItsThirdRun) {
    Start(1);
    for (int frame = 1; frame <= 6; ++frame) {
        if (frame == 3) onMain = 0;
        JobHandle save;
        RunFrame([&] { save = jobs.Schedule("Save", Counted()); });
        FinishWithoutHelp(save);
        AwaitRuns(frame);
    }
    EXPECT_EQ(onMain, 0);
}

TEST_F(LongJobs, NorOneThatIsCollectedInALaterFrame) {
    Start(1);
    for (int frame = 1; frame <= 6; ++frame) {
        if (frame == 3) onMain = 0;
        JobHandle save;
        RunFrame([&] { save = jobs.Schedule("Save", Counted()); });
        AwaitRuns(frame);
        RunFrame(Nothing);
        Finish(save);
    }
    EXPECT_EQ(onMain, 0);
}

TEST_F(LongJobs, NorAPartOfOneThatIsRunningOnAWorker) {
    Start(2);
    Latch partsOffered;
    Latch frameOver;
    Latch gate;
    const JobHandle occupied = OccupyWorker(gate);
    const auto first = [&] {
        partsOffered.CountDown();
        frameOver.Wait();
    };
    Latch decoded;
    Spawn([&] {
        ParallelInvoke(jobs, "Decode", first, Counted());
        decoded.CountDown();
    });
    partsOffered.Wait();
    std::thread opener([&] {
        const detail::Runtime& runtime = detail::ScopedContext(jobs)->GetRuntime();
        SpinUntil([&] { return runtime.GetSleepers().IsAsleep(0); });
        gate.CountDown();
    });
    Finish(occupied);
    opener.join();
    frameOver.CountDown();
    decoded.Wait();
    EXPECT_EQ(onMain, 0);
}

TEST_F(LongJobs, ALongLowJobWaitsForTheEndOfTheFrameButNotForEver) {
    Start(1);
    const auto spawnLow = [&](auto job) { jobs.Detach(jobs.Schedule("Bake", job, {.priority = JobPriority::Low})); };
    spawnLow([] { std::this_thread::sleep_for(std::chrono::milliseconds(1)); });
    SpinUntil([&] { return jobs.GetStatistics().completedJobs == 1 && jobs.GetStatistics().queuedJobs == 0; });
    SpinUntil([&] { return detail::ScopedContext(jobs)->GetRuntime().GetSleepers().IsAsleep(1); });
    // The frame lasts until the job has started, so the job can only start by running out of patience.
    Latch started;
    std::chrono::steady_clock::duration delay{};
    Finish(jobs.Schedule(
        "Frame",
        [&] {
            const auto start = std::chrono::steady_clock::now();
            spawnLow([&] { started.CountDown(); });
            started.Wait();
            delay = std::chrono::steady_clock::now() - start;
        },
        JobTarget::MainThread));
    EXPECT_GT(delay, std::chrono::milliseconds(15));
}

TEST_F(LongJobs, TheMainThreadStillHelpsWithShortOnesAndWithThoseThatItWillAwait) {
    Start(1);
    int shortOnMain = 0;
    for (int frame = 1; frame <= 6; ++frame) {
        std::vector<JobHandle> all;
        RunFrame([&] {
            for (const char* name : {"A", "B", "C"}) all.push_back(jobs.Schedule(name, Counted()));
        });
        Finish(all);
        EXPECT_EQ(onMain, 3 * frame);
    }
    // A run that is preempted counts as long, so this may take a while.
    while (shortOnMain == 0) {
        std::atomic<int> index = -1;
        RunFrame([&] { Spawn([&] { index = static_cast<int>(jobs.ThreadIndex()); }); });
        SpinUntil([&] { return index != -1; });
        shortOnMain += index == 0 ? 1 : 0;
    }
}

// The worker runs one job, which lasts until the main thread has run the other. The first frame has only one job,
// because the main thread learns from the first signal, and might then take a second job before the worker does.
TEST_F(LongJobs, ItLearnsToHelpWithThoseThatSignalItsCounter) {
    Start(1);
    for (int frame = 0; frame < 3; ++frame) {
        const int count = frame == 0 ? 1 : 2;
        JobCounter done(jobs, count);
        Latch both(count);
        const auto work = [&] {
            const detail::Runtime& runtime = detail::ScopedContext(jobs)->GetRuntime();
            if (frame == 0) SpinUntil([&] { return runtime.GetSleepers().IsAsleep(0); });
            both.ArriveAndWait();
            Counted()();
            done.Signal();
        };
        for (int i = 0; i < count; ++i) Spawn(std::cref(work));
        jobs.Wait(done);
        AwaitRuns(2 * frame + 1);
        EXPECT_EQ(onMain, frame);
    }
}

TEST_F(LongJobs, AWorkerWithAParkedJobLeavesThemToAnother) {
    Start(3);
    for (int frame = 0; frame < 4; ++frame) {
        Latch decoded;
        uint32_t decoder = 0;
        const auto physics = [&] {
            const JobHandle solve = OccupyWorker(decoded);
            Spawn([&] {
                decoder = jobs.ThreadIndex();
                LongWork();
                decoded.CountDown();
            });
            Finish(solve);
            EXPECT_NE(decoder, jobs.ThreadIndex());
        };
        FinishWithoutHelp(jobs.Schedule("Physics", physics));
    }
}

TEST_F(LongJobs, TheOnlyWorkerRunsOneThatItsParkedJobMayNeed) {
    Start(1);
    const auto waiter = [&] {
        JobCounter done(jobs, 1);
        Spawn([&] {
            LongWork();
            done.Signal();
        });
        jobs.Wait(done);
    };
    for (int time = 0; time < 3; ++time) FinishWithoutHelp(jobs.Schedule("Waiter", waiter));
}

TEST_F(LongJobs, TheMainThreadRunsASignallerInTheEndIfTheWorkerNeverDoes) {
    Start(1);
    Latch gate;
    const JobHandle occupied = OccupyWorker(gate);
    JobCounter done(jobs, 1);
    Spawn([&] { done.Signal(); });
    jobs.Wait(done);
    gate.CountDown();
    Finish(occupied);
}

TEST_F(JobsTest, LowJobsLeaveAQuarterOfTheWorkersFree) {
    for (const auto& [workers, low] : {std::pair(1, 1), std::pair(2, 1), std::pair(3, 2), std::pair(8, 6)}) {
        Start(workers);
        Latch gate;
        std::atomic<int> started = 0;
        const auto read = [&] {
            ++started;
            gate.Wait();
        };
        for (int i = 0; i < 8; ++i) Spawn(read, {.priority = JobPriority::Low});
        SpinUntil([&, free = workers - low, low = low] {
            return started >= low && static_cast<int>(jobs.GetStatistics().sleepingWorkers) == free;
        });
        EXPECT_EQ(started, low);
        gate.CountDown();
        jobs.Shutdown();
    }
}

// No thread may start a Low job, so these run only because they have been promoted.
class Promotion : public JobsTest {
protected:
    void SetUp() override {
        Start(2, {.maxLowPriorityWorkers = 1});
        m_blocker = jobs.Schedule("Blocker", [this] { m_gate.Wait(); }, kLow);
        SpinUntil([&] { return jobs.GetState(m_blocker) == JobState::Running; });
    }
    void TearDown() override {
        m_gate.CountDown();
        Finish(m_blocker);
        JobsTest::TearDown();
    }

    // A Normal job after two Low ones, of which the first also needs `after`.
    JobHandle BehindLowJobs(JobHandle after = {}) {
        JobHandle last = jobs.ScheduleAfter({after}, "Load", Nothing, kLow);
        for (const JobPriority priority : {JobPriority::Low, JobPriority::Normal}) {
            jobs.Detach(std::exchange(last, jobs.ScheduleAfter({last}, "Next", Nothing, {.priority = priority})));
        }
        return last;
    }

    static constexpr JobOptions kLow{.priority = JobPriority::Low};

private:
    Latch m_gate;
    JobHandle m_blocker;
};

TEST_F(Promotion, AWaitFromAnyThreadPromotesThePrerequisitesAndNoOtherJob) {
    const JobHandle unrelated = jobs.Schedule("Unrelated", Nothing, kLow);
    Finish(BehindLowJobs());
    OnAnotherThread([&] { Finish(BehindLowJobs()); });
    OnAnotherThread([&] { Finish(jobs.Schedule("Itself", Nothing, kLow)); });
    FinishWithoutHelp(jobs.Schedule("Waiter", [&] { Finish(BehindLowJobs()); }));
    EXPECT_EQ(jobs.GetState(unrelated), JobState::Queued);
    jobs.Detach(unrelated);
}

TEST_F(Promotion, ItReachesAJobThatBecomesReadyDuringTheWait) {
    JobCounter read(jobs, 1);
    std::thread disk([&] {
        AwaitParks(1);
        read.Signal();
    });
    Finish(BehindLowJobs(read));
    disk.join();
}

TEST_F(JobsTest, AHighWaiterPutsItsNormalPrerequisiteBeforeOtherJobs) {
    Start(1);
    std::string order;
    FinishWithoutHelp(jobs.Schedule("Root", [&] {
        const JobHandle needed = jobs.Schedule("Needed", [&] { order += 'N'; });
        for (int i = 0; i < 3; ++i) jobs.Detach(jobs.ScheduleChild(jobs.CurrentJob(), "Other", [&] { order += 'o'; }));
        Finish({jobs.ScheduleAfter({needed}, "Mix", [&] { order += 'H'; }, {.priority = JobPriority::High}), needed});
    }));
    EXPECT_THAT(order, testing::StartsWith("NH"));
}

}  // namespace
}  // namespace chika::jobs::test
