#include "support.hpp"

namespace chika::jobs::test {
namespace {

void ExpectStale(JobSystem& jobs, JobHandle handle) {
    EXPECT_WAIT_FAILS(handle, Stale, InvalidJobHandleError);
    EXPECT_EQ(jobs.TryGetState(handle), JobState::Free);
    EXPECT_THROW_IF_ABLE(static_cast<void>(jobs.GetState(handle)), InvalidJobHandleError);
    EXPECT_FALSE(jobs.Release(handle));
    EXPECT_FALSE(jobs.Detach(handle));
    EXPECT_FALSE(jobs.Cancel(handle));
    EXPECT_FALSE(jobs.IsComplete(handle));
    const auto never = [] { ADD_FAILURE() << "a refused job ran"; };
    EXPECT_FALSE(jobs.ScheduleChild(handle, "Child", never).IsValid());
    if (handle == JobHandle{}) return;
    EXPECT_FALSE(jobs.ScheduleAfter({handle}, "After", never).IsValid());
    EXPECT_FALSE(ParallelFor(jobs, {handle}, 9, 1, "Loop", [never](ParallelForRange) { never(); }).IsValid());
}

JobSystemCreateInfo Capacity(uint32_t capacity) {
    return {.jobCapacity = capacity, .onPoolFull = [](std::string_view, uint32_t) {}};
}

TEST_P(AtEachCount, AStaleHandleNeverTouchesTheSlotsNextJob) {
    Start(GetParam(), Capacity(8));
    const JobHandle old = jobs.Schedule("Old", Nothing);
    Finish(old);
    const JobHandle next = jobs.Schedule("Next", Nothing, JobTarget::MainThread);
    ASSERT_EQ(next.index, old.index);
    for (const JobHandle handle : {old, JobHandle{}, JobHandle{123456, 1}, JobHandle{7, 0}, JobHandle{7, 1}}) {
        ExpectStale(jobs, handle);
        OnAnotherThread([&] { ExpectStale(jobs, handle); });
    }
    EXPECT_EQ(jobs.GetState(next), JobState::Queued);
    Finish(next);
}

TEST_P(AtEachCount, TheDefaultHandleIsAMetPrerequisiteButARefusalIsNot) {
    Start(GetParam(), Capacity(1));
    const JobHandle job = jobs.ScheduleAfter({JobHandle{}}, "After", Nothing);
    const JobHandle refused = jobs.Schedule("Refused", Nothing);
    Finish(job);
    EXPECT_FALSE(refused.IsValid());
    ExpectStale(jobs, refused);
}

TEST_P(AtEachCount, AStalePrerequisiteAfterALiveOneLeavesNothingBehind) {
    Start(GetParam(), Capacity(2));
    const JobHandle live = jobs.Schedule("Live", Nothing, JobTarget::MainThread);
    EXPECT_FALSE(jobs.ScheduleAfter({live, JobHandle{1, 99}}, "Refused", Nothing).IsValid());
    JobCounter unrelated(jobs, 1);
    Finish(live);
    EXPECT_FALSE(jobs.IsComplete(unrelated));
    EXPECT_EQ(jobs.GetStatistics().submittedJobs, 1U);
    EXPECT_EQ(jobs.GetStatistics().rejectedJobs, 1U);
}

TEST_P(AtEachCount, AFullPoolRefusesReportsOnceAndRecovers) {
    std::vector<std::string> reports;
    Start(GetParam(), {.jobCapacity = 64, .onPoolFull = [&](std::string_view name, uint32_t count) {
                           reports.push_back(std::string(name) + " " + std::to_string(count));
                       }});
    std::vector<JobHandle> all(64);
    for (size_t i = 0; i < all.size(); ++i) all[i] = jobs.Schedule(i < 20 ? "Rare" : "Leaked", Nothing);
    for (int i = 0; i < 3; ++i) EXPECT_FALSE(jobs.Schedule("Refused", [] { ADD_FAILURE(); }).IsValid());
    EXPECT_EQ(jobs.GetStatistics().rejectedJobs, 3U);
    EXPECT_THAT(reports, testing::ElementsAre("Leaked 44"));
    Finish(all[0]);
    all[0] = jobs.Schedule("Again", Nothing);
    Finish(all);
}

TEST_P(AtEachCount, TheWholeCapacityFitsWhateverOtherThreadsHaveKept) {
    Start(GetParam(), Capacity(1024));
    for (int round = 0; round < 3; ++round) {
        JobCounter done(jobs, 900);
        OnAnotherThread([&] {
            for (int i = 0; i < 900; ++i) Spawn([&] { done.Signal(); });
        });
        jobs.Wait(done);
        SpinUntil([&] { return CountSlots([](detail::EndState end) { return !end.IsFree(); }) == 1; });
    }
    std::vector<JobHandle> all(1024);
    for (JobHandle& job : all) job = jobs.Schedule("Fits", Nothing);
    Finish(all);
    EXPECT_EQ(jobs.GetStatistics().rejectedJobs, 0U);
}

TEST_P(AtEachCount, ADiamondLoopsInEightSlots) {
    Start(GetParam(), Capacity(8));
    const int rounds = Scaled(10000, 1000);
    int top = 0;
    int left = 0;
    int right = 0;
    int sum = 0;
    for (int round = 0; round < rounds; ++round) {
        const JobHandle a = jobs.Schedule("Top", [&] { ++top; });
        const JobHandle b = jobs.ScheduleAfter({a}, "Left", [&] { left = top; });
        const JobHandle c = jobs.ScheduleAfter({a}, "Right", [&] { right = top; });
        const JobHandle d = jobs.ScheduleAfter({b, c}, "Bottom", [&] { sum += left + right - 2 * top + 1; });
        jobs.Wait(d);
        ASSERT_TRUE(jobs.Release(a) && jobs.Release(b) && jobs.Release(c) && jobs.Release(d));
    }
    EXPECT_EQ(sum, rounds);
}

TEST_P(WithWorkers, DetachCancelAndScheduleAfterRaceCompletion) {
    jobs.Shutdown();
    Start(GetParam(), Capacity(8));
    std::atomic<uint64_t> runs = 0;
    uint64_t expected = 0;
    for (int round = 0; round < Scaled(20000, 2000); ++round) {
        JobHandle job;
        SpinUntil([&] { return (job = jobs.Schedule("Raced", [&] { ++runs; })).IsValid(); });
        for (std::atomic<int> delay = round % 64; delay > 0; --delay) {
        }
        expected += round % 3 == 0 && jobs.Cancel(job) ? 0 : 1;
        ASSERT_TRUE(jobs.Detach(job));
        // The handle may be stale by now, and then this must be refused.
        const JobOptions options{.failurePolicy = JobFailurePolicy::RunAnyway, .detached = true};
        expected += jobs.ScheduleAfter({job}, "After", [&] { ++runs; }, options).IsValid() ? 1 : 0;
    }
    SpinUntil([&] { return CountSlots([](detail::EndState end) { return !end.IsFree(); }) == 0; });
    EXPECT_EQ(runs, expected);
    AwaitSleep();
    std::vector<JobHandle> all(8);
    for (JobHandle& job : all) job = jobs.Schedule("EachSlotIsFreeOnce", Nothing);
    EXPECT_FALSE(jobs.Schedule("Ninth", Nothing).IsValid());
    Finish(all);
}

TEST_P(AtEachCount, GenerationsAndQueuePositionsWrap) {
    Start(GetParam(), Capacity(1000), {.firstQueuePosition = UINT32_MAX - 5, .firstGeneration = UINT32_MAX - 5});
    for (int round = 0; round < 20; ++round) {
        const JobHandle job = jobs.Schedule("Wraps", Nothing);
        ASSERT_TRUE(job.IsValid());
        Finish(job);
        EXPECT_FALSE(jobs.IsComplete(job));
    }
    EXPECT_EQ(Fibonacci(jobs, 15), 610);
    EXPECT_EQ(jobs.GetStatistics().completedJobs, 20U + 1972U);
}

}  // namespace
}  // namespace chika::jobs::test
