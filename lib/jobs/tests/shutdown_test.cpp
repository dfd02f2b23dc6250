#include "support.hpp"

namespace chika::jobs::test {
namespace {

TEST_P(AtEachCount, StartsAndStopsAgainAndAgainWithOldHandlesStale) {
    JobHandle previous;
    const int cycles = GetParam() == 1 ? Scaled(10'000, 200) : Scaled(300, 20);
    for (int cycle = 0; cycle < cycles; ++cycle) {
        Start(GetParam());
        bool ran = false;
        const JobHandle job = jobs.Schedule("Drained", [&] { ran = true; });
        ASSERT_FALSE(jobs.Detach(previous));
        jobs.Shutdown();
        ASSERT_TRUE(ran);
        ASSERT_EQ(jobs.GetStatistics().completedJobs, 1U);
        previous = job;
    }
    EXPECT_FALSE(jobs.IsInitialized());
    EXPECT_FALSE(jobs.Schedule("Late", Nothing).IsValid());
    EXPECT_EQ(jobs.GetStatistics().rejectedJobs, 1U);
    EXPECT_WAIT_FAILS(previous, Stale, InvalidJobHandleError);
}

TEST_P(Jobs, DrainAcceptsOnlyWhatJobsSpawnAndPumps) {
    std::atomic<int> done = 0;
    const std::function<void()> again = [&] {
        if (jobs.IsAcceptingJobs()) {
            Spawn(std::cref(again));
            return;
        }
        OnAnotherThread([&] { EXPECT_FALSE(jobs.Schedule("Outside", Nothing).IsValid()); });
        Finish(jobs.Schedule("Main", [&] { ++done; }, JobTarget::MainThread));
        Spawn([&] { done += static_cast<int>(Fibonacci(jobs, 10)); }, {.priority = JobPriority::Low});
    };
    Spawn(std::cref(again));
    jobs.Shutdown(JobShutdownPolicy::Drain);
    EXPECT_EQ(done, 56);
}

TEST_P(Jobs, DrainWaitsForSignals) {
    JobCounter read(jobs, 1);
    bool ran = false;
    jobs.Detach(jobs.ScheduleAfter({read}, "Uses", [&] { ran = true; }));
    std::thread reader([&] {
        SpinUntil([&] { return !jobs.IsAcceptingJobs(); });
        EXPECT_TRUE(read.Signal());
    });
    jobs.Shutdown();
    reader.join();
    EXPECT_TRUE(ran);
}

TEST_P(Jobs, ShutdownRunsWhatAnOutsideThreadsDestructorWaitsFor) {
    bool hasRun = false;
    const JobHandle pinned = jobs.Schedule("Pinned", [&] { hasRun = true; }, {.target = JobTarget::MainThread});
    Latch isDestroying;
    std::shared_ptr<void> waits(nullptr, [&](void* /*none*/) {
        isDestroying.CountDown();
        jobs.Wait(pinned);
    });
    const JobHandle held = jobs.ScheduleAfter({&pinned, 1}, "Held", [waits = std::move(waits)] {});
    std::thread outside([&] { jobs.Cancel(held); });
    isDestroying.Wait();
    jobs.Shutdown();
    EXPECT_TRUE(hasRun);
    outside.join();
}

TEST_P(AtEachCount, DrainRunsWhatAFailureHandlerSchedules) {
    for (int cycle = 0; cycle < Scaled(100, 10); ++cycle) {
        bool recovered = false;
        Start(GetParam(), {.onUnhandledFailure = [&](std::string_view, const std::exception_ptr&) {
                  std::this_thread::yield();
                  Spawn([&] { recovered = true; });
              }});
        Spawn(Throw{""});
        jobs.Shutdown();
        ASSERT_TRUE(recovered);
    }
}

// One of two jobs is counted too soon on one thread, and ends on another, while Drain adds the counts up.
TEST(Drain, NeverCountsOneEndTwiceWhereverItsReadsFall) {
    using detail::Count;
    constexpr int kReads = 14;
    for (int schedule = 0; schedule < kReads * kReads * kReads; ++schedule) {
        const int times[] = {schedule % kReads, schedule / kReads % kReads, schedule / kReads / kReads};
        if (!std::ranges::is_sorted(times)) continue;
        detail::ThreadCounts threads[2];
        threads[0].Add(Count::Submitted, 2);
        int reads = 0;
        const auto sum = [&](Count count) {
            uint64_t total = 0;
            for (const detail::ThreadCounts& each : threads) {
                if (reads == times[0]) threads[0].Add(Count::Completed);
                if (reads == times[1]) threads[0].RetractCompletion();
                if (reads++ == times[2]) threads[1].Add(Count::Completed);
                total += each.Get(count);
            }
            return total;
        };
        ASSERT_FALSE(detail::AllCountedJobsHaveEnded(sum, [] { return true; })) << testing::PrintToString(times);
    }
}

TEST_F(JobsTest, CancelPendingCancelsTheRestAndLetsRunningJobsEnd) {
    Start(1);
    const JobCounter never(jobs, 1);
    const auto notRun = [] { ADD_FAILURE(); };
    bool woken = false;
    Spawn([&] {
        EXPECT_WAIT_FAILS(never, Cancelled, JobCancelledError);
        woken = true;
    });
    AwaitParks(1);
    const JobHandle running = jobs.Schedule("Running", [&] {
        SpinUntil([&] { return jobs.IsCancellationRequested(); });
        EXPECT_FALSE(jobs.Schedule("Refused", notRun).IsValid());
    });
    SpinUntil([&] { return jobs.GetState(running) == JobState::Running; });
    const JobHandle queued = jobs.Schedule("Queued", notRun);
    jobs.Detach(jobs.ScheduleAfter({running}, "Dependent", notRun, JobFailurePolicy::RunAnyway));
    jobs.Detach(ParallelFor(jobs, 9, 1, "Loop", [=](ParallelForRange) { notRun(); }));
    Spawn(notRun, {JobTarget::MainThread});
    std::thread outside([&] { EXPECT_EQ(jobs.TryWait(queued), WaitResult::Cancelled); });
    SpinUntil([&] { return CountSlots([](detail::EndState end) { return end.HasWaitersOrEdges(); }) == 3; });

    jobs.Shutdown(JobShutdownPolicy::CancelPending);
    outside.join();
    EXPECT_TRUE(woken);
    EXPECT_EQ(jobs.GetStatistics().completedJobs, 2U);
    EXPECT_EQ(jobs.GetStatistics().cancelledJobs, 4U);
}

TEST_P(AtEachCount, ScheduleRacesShutdownAndInitialize) {
    std::atomic<bool> stop = false;
    std::atomic<uint64_t> accepted = 0;
    std::thread submitter([&] {
        while (!stop) {
            const JobHandle job = jobs.Schedule("Raced", Nothing);
            accepted += job.IsValid() ? 1 : 0;
            jobs.Detach(jobs.IsComplete(job) ? JobHandle{} : job);
        }
    });
    uint64_t ended = 0;
    for (int cycle = 0; cycle < Scaled(60, 20); ++cycle) {
        const uint64_t before = accepted;
        Start(GetParam(), {.onPoolFull = [](std::string_view, uint32_t) {}});
        SpinUntil([&] { return accepted > before; });
        jobs.Shutdown(cycle % 2 == 0 ? JobShutdownPolicy::Drain : JobShutdownPolicy::CancelPending);
        ended += jobs.GetStatistics().completedJobs + jobs.GetStatistics().cancelledJobs;
    }
    stop = true;
    submitter.join();
    EXPECT_EQ(ended, accepted);
}

TEST_P(Jobs, ShutdownFromAJobOrAnotherThreadIsAnError) {
    const auto refused = [&] {
        EXPECT_FALSE(jobs.TryShutdown());
        EXPECT_THROW_IF_ABLE(jobs.Shutdown(), JobUsageError);
    };
    Finish(jobs.Schedule("Worker", refused, JobTarget::WorkerOnly));
    Finish(jobs.Schedule("Main", refused, JobTarget::MainThread));
    Finish(jobs.Schedule("InPlace", refused));
    OnAnotherThread(refused);
    EXPECT_TRUE(jobs.IsAcceptingJobs());
}

TEST_P(AtEachCount, TheDestructorDrainsOnAnyThread) {
    int runs = 0;
    auto system = std::make_unique<JobSystem>();
    system->Initialize({.workerCount = GetParam()});
    system->Detach(system->Schedule("Main", [&] { ++runs; }, JobTarget::MainThread));
    OnAnotherThread([&] { system.reset(); });
    EXPECT_EQ(runs, 1);
}

TEST_F(JobsTest, AThreadThatFailsToStartIsACleanError) {
    std::atomic<int> exits = 0;
    const detail::Tuning failThird{.workerThatFailsToStart = 2};
    testing::internal::CaptureStderr();
    EXPECT_FALSE(detail::Start(detail::Access::HolderOf(jobs),
                               {.workerCount = 4, .onWorkerExit = [&](uint32_t) { ++exits; }}, failThird));
    EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::HasSubstr("Initialize failed"));
    EXPECT_EQ(exits, 2);
    EXPECT_FALSE(jobs.IsInitialized());
    Start(4);
    Finish(jobs.Schedule("Works", Nothing));
}

TEST_F(JobsTest, BadSettingsAndASecondInitializeAreRefusedByName) {
    const auto complaint = [&](const JobSystemCreateInfo& info) {
        testing::internal::CaptureStderr();
        EXPECT_FALSE(jobs.Initialize(info));
        return testing::internal::GetCapturedStderr();
    };
    EXPECT_THAT(complaint({.jobCapacity = 0}), testing::HasSubstr("jobCapacity"));
    EXPECT_THAT(complaint({.workerCount = 100'000}), testing::HasSubstr("workerCount"));
    EXPECT_THAT(complaint({.stackSize = 1}), testing::HasSubstr("stackSize"));
    EXPECT_THAT(complaint({.maxLowPriorityWorkers = 0}), testing::HasSubstr("maxLowPriorityWorkers"));
    Start(1);
    EXPECT_THAT(complaint({}), testing::HasSubstr("already running"));
    EXPECT_TRUE(jobs.IsAcceptingJobs());
}

}  // namespace
}  // namespace chika::jobs::test
