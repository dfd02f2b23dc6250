#include "support.hpp"

#include <array>
#include <cstring>
#include <memory>

namespace chika::jobs::test {
namespace {

TEST_P(Jobs, RunsAJobAndKeepsItUntilReleased) {
    int value = 0;
    const JobHandle job = jobs.Schedule("Set", [&] { value = 7; });
    jobs.Wait(job);
    jobs.Wait(job);
    EXPECT_EQ(value, 7);
    EXPECT_EQ(jobs.GetState(job), JobState::Completed);
    EXPECT_TRUE(jobs.Release(job));
    EXPECT_FALSE(jobs.Release(job));
}

TEST_P(Jobs, TakesDescriptions) {
    int order = 0;
    const uint32_t name = InternName("Described");
    EXPECT_EQ(name, InternName(std::string("Described")));
    JobCounter gate(jobs, 1);
    const JobHandle first = jobs.Schedule(JobDesc{[&] { order = 1; }, name});
    const JobHandle second = jobs.ScheduleAfter({first, gate}, JobDesc{[&] { order *= 2; }, name});
    const JobHandle empty = jobs.ScheduleChild(second, JobDesc{});
    gate.Signal();
    Finish({second, first, empty});
    EXPECT_EQ(order, 2);
}

TEST_P(Jobs, GoesThroughTheStates) {
    JobCounter gate(jobs, 1);
    JobHandle job;
    job = jobs.ScheduleAfter(
        {gate}, "States",
        [&] {
            EXPECT_EQ(jobs.CurrentJob(), job);
            EXPECT_EQ(jobs.GetState(job), JobState::Running);
        },
        JobOptions{JobTarget::MainThread});
    EXPECT_EQ(jobs.GetState(job), JobState::Created);
    EXPECT_FALSE(jobs.Release(job));
    gate.Signal();
    EXPECT_EQ(jobs.GetState(job), JobState::Queued);
    EXPECT_FALSE(jobs.Release(job));
    EXPECT_FALSE(jobs.IsComplete(job));
    EXPECT_FALSE(jobs.CurrentJob().IsValid());
    Finish(job);
}

TEST_P(Jobs, HoldsMoveOnlyAlignedAndFullSizeCallables) {
    struct alignas(16) Full {
        std::array<int, 10> values;
        int* sum;
        void operator()() const {
            *sum = values[0] + values[9] + static_cast<int>(reinterpret_cast<uintptr_t>(this) % 16);
        }
    };
    static_assert(sizeof(Full) == SmallJobFunction::kCapacity);
    int sum = 0;
    int moved = 0;
    Finish(jobs.Schedule("Full", Full{{1, 0, 0, 0, 0, 0, 0, 0, 0, 2}, &sum}));
    Finish(jobs.Schedule("MoveOnly", [&moved, value = std::make_unique<int>(5)] { moved = *value; }));
    EXPECT_EQ(sum, 3);
    EXPECT_EQ(moved, 5);
}

TEST_P(AtEachCount, NamesMayChangeOrDieAfterTheCall) {
    std::vector<std::string> names;
    std::mutex mutex;
    Start(GetParam(), {.onUnhandledFailure = [&](std::string_view name, const std::exception_ptr&) {
              const std::lock_guard lock(mutex);
              names.emplace_back(name);
          }});
    char buffer[16] = "first";
    for (const char* next : {"other", "third one", ""}) {
        jobs.Detach(jobs.Schedule(buffer, Throw{""}));
        std::memcpy(buffer, next, std::strlen(next) + 1);
    }
    jobs.Detach(jobs.Schedule(std::string(40, 'x'), Throw{""}));
    jobs.Detach(jobs.Schedule("literal", Throw{""}));
    jobs.Shutdown();
    EXPECT_THAT(names, testing::UnorderedElementsAre("first", "other", "third one", std::string(40, 'x'), "literal"));
}

TEST_P(Jobs, ReleasesCapturesBeforeWaitReturns) {
    const auto shared = std::make_shared<int>();
    const JobHandle completed = jobs.Schedule("Completed", [shared] {});
    const JobHandle failed = jobs.Schedule("Failed", [shared] { Throw{"no"}(); });
    const JobHandle cancelled = jobs.ScheduleAfter({failed}, "Cancelled", [shared] {});
    jobs.Wait(completed);
    EXPECT_WAIT_FAILS(failed, Failed, std::runtime_error);
    EXPECT_WAIT_FAILS(cancelled, Cancelled, JobCancelledError);
    EXPECT_EQ(shared.use_count(), 1);
    for (const JobHandle job : {completed, failed, cancelled}) jobs.Release(job);
}

TEST_P(Jobs, KeepsCapturesForChildrenAndLetsTheirDestructorsSchedule) {
    int destroyed = 0;
    JobHandle followUp;
    std::shared_ptr<int> shared(&destroyed, [&](int* count) {
        ++*count;
        followUp = jobs.Schedule("FollowUp", Nothing);
    });
    Finish(jobs.Schedule("Parent", [&, shared = std::move(shared)] {
        jobs.Detach(
            jobs.ScheduleChild(jobs.CurrentJob(), "Child", [&] { EXPECT_EQ(destroyed, 0); }, JobTarget::MainThread));
    }));
    EXPECT_EQ(destroyed, 1);
    Finish(followUp);
}

TEST_P(AtEachCount, DropsNoJobWhenTheDequeIsFull) {
    Start(GetParam(), {}, {.dequeCapacity = 4});
    std::vector<int> runs(5000);
    std::vector<JobHandle> all;
    all.reserve(runs.size());
    for (int& count : runs) all.push_back(jobs.Schedule("Many", [&count] { ++count; }));
    Finish(jobs.ScheduleAfter(all, "Join", Nothing));
    Finish(all);
    EXPECT_THAT(runs, testing::Each(1));
}

TEST_F(JobsTest, NoWorkersGivesARepeatableOrderOnTheMainThread) {
    const auto run = [&] {
        std::vector<int> order;
        Start(0);
        for (int i = 0; i < 600; ++i) {
            const auto note = [&, i] {
                EXPECT_TRUE(jobs.IsMainThread());
                order.push_back(i);
                Spawn([&, i] { order.push_back(-i); });
            };
            Spawn(note, {.target = static_cast<JobTarget>(i % 3), .priority = static_cast<JobPriority>(i / 3 % 3)});
        }
        EXPECT_TRUE(order.empty());
        jobs.Shutdown();
        return order;
    };
    const std::vector<int> first = run();
    EXPECT_EQ(first.size(), 1200U);
    EXPECT_EQ(run(), first);
}

TEST_P(Jobs, TwoSystemsCanShareAMainThreadAndCallEachOther) {
    JobSystem other;
    ASSERT_TRUE(other.Initialize({.workerCount = 1}));
    int value = 0;
    const JobHandle outer = jobs.Schedule("Outer", [&] {
        ScopedJob(other, other.Schedule("Inner", [&] { value = 1; })).Wait();
        EXPECT_FALSE(other.CurrentJob().IsValid());
        EXPECT_TRUE(jobs.CurrentJob().IsValid());
    });
    EXPECT_FALSE(other.Detach(outer));
    Finish(outer);
    EXPECT_EQ(value, 1);
}

TEST_P(AtEachCount, ScopedJobWaitsReleasesAndLosesNoFailure) {
    int unhandled = 0;
    Start(GetParam(), {.onUnhandledFailure = [&](std::string_view, const std::exception_ptr&) { ++unhandled; }});
    int value = 0;
    {
        const ScopedJob job(jobs, jobs.Schedule("Set", [&] { value = 1; }));
    }
    EXPECT_EQ(value, 1);
    EXPECT_EQ(ScopedJob(jobs, jobs.Schedule("Seen", Throw{"no"})).TryWait(), WaitResult::Failed);
    EXPECT_THROW_IF_ABLE(ScopedJob(jobs, jobs.Schedule("Seen", Throw{"no"})).Wait(), std::runtime_error);
    EXPECT_EQ(unhandled, 0);
    {
        const ScopedJob job(jobs, jobs.Schedule("Unseen", Throw{"no"}));
    }
    EXPECT_EQ(unhandled, 1);
}

}  // namespace
}  // namespace chika::jobs::test
