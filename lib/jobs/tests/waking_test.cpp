#include "support.hpp"

#include <random>

namespace chika::jobs::test {
namespace {

// Workers look only once before they sleep, so that every job meets one that is falling asleep.
constexpr uint32_t kNoSearch = 0;

TEST_P(WithWorkers, NoWakeUpIsLostAroundTheMomentOfFallingAsleep) {
    jobs.Shutdown();
    Start(GetParam(), {}, {.searchMicroseconds = kNoSearch});
    std::mt19937 random(GetParam());
    std::atomic<int> runs = 0;
    for (int job = 1; job <= (GetParam() == 1 ? Scaled(100'000, 5000) : Scaled(10'000, 2000)); ++job) {
        const JobOptions options{.target = job % 5 == 0 ? JobTarget::WorkerOnly : JobTarget::AnyWorker,
                                 .priority = job % 7 == 0 ? JobPriority::Low : JobPriority::Normal};
        Spawn([&] { ++runs; }, options);
        SpinUntil([&] { return runs == job; });
        for (std::atomic<uint32_t> gap = random() % 128; gap > 0; --gap) {
        }
    }
}

TEST_P(Jobs, SeveralOutsideThreadsCanSleepOnOneHandle) {
    for (int round = 0; round < Scaled(200, 30); ++round) {
        int value = 0;
        Latch ready(5);
        const JobHandle job = jobs.Schedule("Awaited", [&] { value = 1; }, JobTarget::MainThread);
        std::vector<std::thread> waiters(4);
        for (std::thread& waiter : waiters) {
            waiter = std::thread([&] {
                ready.ArriveAndWait();
                jobs.Wait(job);
                EXPECT_EQ(value, 1);
            });
        }
        ready.ArriveAndWait();
        jobs.PumpMainThreadJobs();
        for (std::thread& waiter : waiters) waiter.join();
        Finish(job);
    }
}

TEST_P(WithWorkers, MoreOutsideThreadsThanLeasesCanSubmitAndWait) {
    std::vector<std::thread> threads(40);
    for (std::thread& thread : threads) {
        thread = std::thread([&] {
            for (int i = 0; i < 50; ++i) Finish(jobs.Schedule("Outside", Nothing));
        });
    }
    for (std::thread& thread : threads) thread.join();
    EXPECT_EQ(jobs.GetStatistics().injectionPops, 2000U);
}

TEST_P(WithWorkers, AMainThreadJobWakesTheSleepingMainThread) {
    jobs.Shutdown();
    Start(GetParam(), {}, {.searchMicroseconds = kNoSearch});
    for (int round = 0; round < Scaled(2000, 300); ++round) {
        const auto asksMain = [&] { Finish(jobs.Schedule("Main", Nothing, JobTarget::MainThread)); };
        Finish(jobs.Schedule("Worker", asksMain, JobTarget::WorkerOnly));
    }
}

TEST_P(WithWorkers, EveryIdleWorkerReachesAReadyJob) {
    const uint32_t count = GetParam();
    for (int way = 0; way < 5 * Scaled(10, 2); ++way) {
        AwaitSleep();
        Latch barrier(static_cast<int>(count));
        const auto meet = [&] { barrier.ArriveAndWait(); };
        std::vector<JobHandle> all;
        const auto each = [&](auto schedule) {
            for (uint32_t i = 0; i < count; ++i) all.push_back(schedule());
        };
        if (way % 5 == 0) each([&] { return jobs.Schedule("Main", meet); });
        if (way % 5 == 1) OnAnotherThread([&] { each([&] { return jobs.Schedule("Outside", meet); }); });
        if (way % 5 == 2) all.push_back(ParallelFor(jobs, count, 1, "Chunks", [&](ParallelForRange) { meet(); }));
        if (way % 5 == 3) {
            FinishWithoutHelp(jobs.Schedule(
                "Parent", [&] { each([&] { return jobs.ScheduleChild(jobs.CurrentJob(), "Child", meet); }); }));
        }
        if (way % 5 == 4) {
            JobCounter gate(jobs, 1);
            const JobHandle first = jobs.ScheduleAfter({gate}, "First", Nothing);
            each([&] { return jobs.ScheduleAfter({first}, "Dependent", meet); });
            all.push_back(first);
            gate.Signal();
        }
        for (const JobHandle job : all) FinishWithoutHelp(job);
    }
}

TEST_F(JobsTest, AJobCanSpinUntilItsSpawnHasRun) {
    Start(2);
    AwaitSleep();
    FinishWithoutHelp(jobs.Schedule("Spins", [&] { FinishWithoutHelp(jobs.Schedule("Spawn", Nothing)); }));
}

TEST_P(AtEachCount, AJobThatReschedulesItselfStarvesNoOther) {
    Start(GetParam());
    for (int way = 0; way < 10; ++way) {
        std::atomic<bool> stop = false;
        JobCounter stopped(jobs, std::max(GetParam(), 1U));
        const bool asDependent = way >= 5;
        const std::function<void()> again = [&] {
            if (stop) {
                stopped.Signal();
            } else {
                // Detached from the start: the test may be over before this call returns.
                static_cast<void>(jobs.ScheduleAfter({asDependent ? jobs.CurrentJob() : JobHandle{}}, "Again",
                                                     std::cref(again), {.detached = true}));
            }
        };
        const auto stopper = [&] { stop = true; };
        if (way % 5 == 0) Spawn(stopper);
        for (uint32_t i = 0; i < std::max(GetParam(), 1U); ++i) {
            Spawn([&] {
                if (way % 5 == 1) jobs.Detach(jobs.ScheduleChild(stopped, "Buried", stopper));
                again();
            });
        }
        if (way % 5 == 2) jobs.Detach(jobs.ScheduleChild(stopped, "Main", stopper));
        if (way % 5 == 3) OnAnotherThread([&] { Spawn(stopper); });
        if (way % 5 == 4) Spawn(stopper, {JobTarget::WorkerOnly});
        if (GetParam() != 0) SpinUntil([&] { return jobs.IsComplete(stopped); });
        jobs.Wait(stopped);
    }
}

// What the threads do, rather than how much time they use: asleep in the kernel, with no time-out, they cost nothing.
// Two jobs on one thread that wake each other in turn, until they are stopped.
class Rally : public JobsTest {
protected:
    void Begin(JobTarget target) {
        Start(1);
        for (const int side : {0, 1}) Spawn([this, side] { Play(side); }, {target});
    }

    void Play(int side) {
        const auto serve = [&] {
            if (JobCounter* other = std::exchange(m_turns[1 - side], nullptr)) other->Signal();
        };
        while (!stop) {
            JobCounter mine(jobs, 1);
            m_turns[side] = &mine;
            serve();
            jobs.Wait(mine);
        }
        serve();
    }

    std::atomic<bool> stop = false;

private:
    JobCounter* m_turns[2] = {};
};

TEST_F(Rally, StarvesNoQueuedJob) {
    Begin(JobTarget::WorkerOnly);
    AwaitParks(10);
    FinishWithoutHelp(jobs.Schedule("Stop", [&] { stop = true; }));
    jobs.Shutdown();
}

TEST_F(Rally, LetsAPumpReturn) {
    Begin(JobTarget::MainThread);
    EXPECT_EQ(jobs.PumpMainThreadJobs(), 2U);
    stop = true;
    jobs.Shutdown();
}

TEST_P(WithWorkers, IdleWorkersAndAWaitingMainThreadSleep) {
    AwaitSleep();
    EXPECT_EQ(jobs.GetStatistics().activeWorkers, 0U);
    const auto untilOthersSleep = [&] {
        const detail::ScopedContext context(detail::Access::HolderOf(jobs));
        SpinUntil([&] {
            return context->GetRuntime().GetSleepers().IsAsleep(0) &&
                   jobs.GetStatistics().sleepingWorkers == GetParam() - 1;
        });
    };
    Finish(jobs.Schedule("Long", untilOthersSleep, JobTarget::WorkerOnly));
    AwaitSleep();
}

}  // namespace
}  // namespace chika::jobs::test
