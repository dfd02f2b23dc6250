#include "support.hpp"

#include <array>

namespace chika::jobs::test {
namespace {

struct PolicyCase {
    JobFailurePolicy policy;
    const char* afterFailure;
    const char* afterCancellation;
};
constexpr std::array<PolicyCase, 3> kPolicyCases{{{JobFailurePolicy::Cancel, "cancelled", "cancelled"},
                                                  {JobFailurePolicy::Propagate, "broken", "cancelled"},
                                                  {JobFailurePolicy::RunAnyway, "completed", "completed"}}};

TEST_P(Jobs, PoliciesActTheSameBeforeAndAfterThePrerequisiteEnds) {
    for (const PolicyCase& each : kPolicyCases) {
        for (const bool endsFirst : {false, true}) {
            const JobHandle failed = jobs.Schedule("Fails", Throw{"broken"}, JobTarget::MainThread);
            const JobHandle cancelled = jobs.Schedule("Cancelled", Nothing, JobTarget::MainThread);
            const auto end = [&] {
                jobs.Cancel(cancelled);
                jobs.PumpMainThreadJobs();
            };
            if (endsFirst) end();
            const JobHandle first = jobs.ScheduleAfter({failed}, "AfterFailure", Nothing, each.policy);
            const JobHandle second = jobs.ScheduleAfter({cancelled}, "AfterCancel", Nothing, each.policy);
            const JobHandle both = jobs.ScheduleAfter({cancelled, failed}, "AfterBoth", Nothing, each.policy);
            end();
            EXPECT_TRUE(jobs.Release(failed) && jobs.Release(cancelled));
            EXPECT_EQ(Result(first), each.afterFailure);
            EXPECT_EQ(Result(second), each.afterCancellation);
            EXPECT_EQ(Result(both), each.afterFailure);
        }
    }
}

TEST_P(Jobs, ASkippedJobStillEndsAfterAllItsPrerequisites) {
    JobCounter slow(jobs, 1);
    const JobHandle failed = jobs.Schedule("Fails", Throw{"broken"});
    const JobHandle job = jobs.ScheduleAfter({failed, slow}, "After", Nothing);
    EXPECT_EQ(Result(failed), "broken");
    EXPECT_EQ(jobs.GetState(job), JobState::Created);
    slow.Signal();
    EXPECT_EQ(Result(job), "cancelled");
}

TEST_P(Jobs, HasNoLimitOnPrerequisitesOrDependents) {
    JobCounter gate(jobs, 1);
    std::vector<int> values(Scaled(20000, 3000));
    std::vector<JobHandle> middle;
    middle.reserve(values.size());
    for (int& value : values) middle.push_back(jobs.ScheduleAfter({gate, gate}, "Middle", [&value] { value = 1; }));
    const JobHandle last = jobs.ScheduleAfter(middle, "Last", [&] { EXPECT_THAT(values, testing::Each(1)); });
    for (const JobHandle job : middle) jobs.Detach(job);
    gate.Signal();
    Finish(last);
}

TEST_P(Jobs, AFinalStateIsVisibleBeforeDependentsRunOrTheParentEnds) {
    for (int round = 0; round < Scaled(5000, 1000); ++round) {
        const JobHandle prepare = jobs.Schedule("Prepare", Nothing);
        const JobHandle consume =
            jobs.ScheduleAfter(std::span(&prepare, 1), "Consume", Nothing, JobFailurePolicy::Propagate);
        JobHandle child;
        const JobHandle parent =
            jobs.Schedule("Parent", [&] { child = jobs.ScheduleChild(jobs.CurrentJob(), "Child", Nothing); });
        jobs.Wait(consume);
        ASSERT_TRUE(jobs.Release(prepare));
        jobs.Wait(parent);
        ASSERT_TRUE(jobs.Release(child));
        ASSERT_TRUE(jobs.Release(consume) && jobs.Release(parent));
    }
}

TEST_P(Jobs, AParentTakesTheWorstOfItsChildrenAndTheFirstFailure) {
    const auto resultWith = [&](const std::vector<const char*>& children) {
        JobCounter gate(jobs, 1);
        const JobHandle parent = jobs.ScheduleAfter({gate}, "Parent", Nothing);
        for (const char* text : children) {
            const JobHandle child = jobs.ScheduleChild(parent, "Child", Throw{text}, JobTarget::MainThread);
            if (text == nullptr) jobs.Cancel(child);
            jobs.Detach(child);
        }
        gate.Signal();
        return Result(parent);
    };
    EXPECT_EQ(resultWith({}), "completed");
    EXPECT_EQ(resultWith({nullptr}), "cancelled");
    EXPECT_EQ(resultWith({nullptr, "first", "second"}), "first");
}

TEST_P(Jobs, AFinishedParentTakesNoChild) {
    const JobHandle parent = jobs.Schedule("Parent", Nothing);
    jobs.Wait(parent);
    EXPECT_FALSE(jobs.ScheduleChild(parent, "Late", Nothing).IsValid());
    Finish(parent);
}

TEST_P(WithWorkers, AChildThatRacesItsParentsEndIsRefusedOrAwaited) {
    for (int round = 0; round < Scaled(10000, 1000); ++round) {
        const auto shared = std::make_shared<int>();
        const JobHandle parent =
            round % 2 == 0 ? jobs.Schedule("Plain", Nothing) : jobs.Schedule("Owning", [shared] {});
        for (std::atomic<int> delay = round % 128; delay > 0; --delay) {
        }
        const long users = 2 - (round + 1) % 2;
        const JobHandle child = jobs.ScheduleChild(parent, "Child", [&] { EXPECT_EQ(shared.use_count(), users); });
        Finish(parent);
        ASSERT_EQ(jobs.Release(child), child.IsValid());
    }
}

class LongChain : public AtEachCount {
protected:
    static constexpr uint64_t kLength = Scaled(200'000, 20'000);

    // A stack that recursion would overflow within a few hundred jobs.
    void SetUp() override { Start(GetParam(), {.jobCapacity = kLength + 8, .stackSize = 64 << 10}); }

    JobHandle Dependents(JobHandle first, JobFailurePolicy policy) {
        JobHandle last = first;
        for (uint64_t i = 0; i < kLength; ++i) {
            const JobHandle next = jobs.ScheduleAfter({last}, "Link", Nothing, policy);
            jobs.Detach(std::exchange(last, next));
        }
        return last;
    }

    void Descend(uint64_t depth, const std::function<void()>& atBottom) {
        if (depth == kLength) {
            atBottom();
            return;
        }
        jobs.Detach(
            jobs.ScheduleChild(jobs.CurrentJob(), "Child", [=, this, &atBottom] { Descend(depth + 1, atBottom); }));
    }
};
INSTANTIATE_TEST_SUITE_P(Workers, LongChain, testing::Values(0, 1, 2, 4, 16), testing::PrintToStringParamName());

TEST_P(LongChain, OfDependentsEndsInConstantStack) {
    Finish(Dependents(jobs.Schedule("First", Nothing, JobTarget::MainThread), JobFailurePolicy::Cancel));
    for (const PolicyCase& each : kPolicyCases) {
        const JobHandle first = jobs.Schedule("First", Throw{"broken"}, JobTarget::MainThread);
        EXPECT_EQ(Result(Dependents(first, each.policy)), each.afterFailure);
    }
    const JobSystemStatistics counts = jobs.GetStatistics();
    EXPECT_EQ(counts.completedJobs, 2 * kLength + 1);
    EXPECT_EQ(counts.cancelledJobs, kLength);
    EXPECT_EQ(counts.failedJobs, kLength + 3);
}

TEST_P(LongChain, OfChildrenEndsInConstantStack) {
    const std::function<void()> succeeds = Nothing;
    const std::function<void()> fails = Throw{"deep"};
    Finish(jobs.Schedule("Root", [&] { Descend(0, succeeds); }));
    EXPECT_EQ(Result(jobs.Schedule("Root", [&] { Descend(0, fails); })), "deep");
    EXPECT_EQ(jobs.GetStatistics().failedJobs, kLength + 1);
}

TEST_P(LongChain, IsCancelledAtShutdownInConstantStack) {
    Dependents(jobs.Schedule("First", Nothing, JobTarget::MainThread), JobFailurePolicy::Propagate);
    jobs.Shutdown(JobShutdownPolicy::CancelPending);
    EXPECT_EQ(jobs.GetStatistics().cancelledJobs, kLength + 1);

    SetUp();
    JobHandle parent = jobs.Schedule("Root", Nothing, JobTarget::MainThread);
    for (uint64_t i = 0; i < kLength; ++i) parent = jobs.ScheduleChild(parent, "Child", Nothing, JobTarget::MainThread);
    jobs.Shutdown(JobShutdownPolicy::CancelPending);
    EXPECT_EQ(jobs.GetStatistics().cancelledJobs, kLength + 1);
}

}  // namespace
}  // namespace chika::jobs::test
