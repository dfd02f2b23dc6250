#include "support.hpp"

namespace chika::jobs::test {
namespace {

#ifdef __cpp_exceptions
TEST_P(Jobs, EveryWaiterSeesTheJobsException) {
    const JobHandle job = jobs.Schedule("Fails", [] { throw 42; }, JobTarget::MainThread);
    std::atomic<int> caught = 0;
    const auto wait = [&] {
        try {
            jobs.Wait(job);
        } catch (int) {
            ++caught;
        }
    };
    std::thread outside(wait);
    const JobHandle inside = jobs.Schedule("Waits", wait);
    wait();
    wait();
    Finish(inside);
    outside.join();
    EXPECT_EQ(caught, 4);
    EXPECT_EQ(jobs.GetState(job), JobState::Failed);
    jobs.Release(job);
}

// On Windows, optimised code keeps such values in registers, which an exception must restore as it passes the library.
template <class Throws>
#if defined(__MINGW32__) && !defined(__clang__)
[[gnu::optimize(2), gnu::noipa]]
#endif
double SumKeptAcross(const Throws& throws) {
    static const volatile double kValues[] = {1, 2, 4, 8};
    const double a = kValues[0];
    const double b = kValues[1];
    const double c = kValues[2];
    const double d = kValues[3];
    int caught = 0;
    try {
        throws();
    } catch (int) {
        ++caught;
    }
    return a * caught + b * caught + c * caught + d * caught;
}

TEST_P(Jobs, AnExceptionFromAWaitLeavesTheCallersFloatingPointValuesIntact) {
    const JobHandle job = jobs.Schedule("Fails", [] { throw 42; });
    const auto wait = [&] { jobs.Wait(job); };
    const auto invoke = [&] { ParallelInvoke(jobs, "Parts", Nothing, Nothing, [] { throw 42; }); };
    EXPECT_EQ(SumKeptAcross(wait), 15);
    EXPECT_EQ(SumKeptAcross(invoke), 15);
    std::thread([&] { EXPECT_EQ(SumKeptAcross(wait), 15); }).join();
    jobs.Release(job);
}
#endif

TEST_P(Jobs, AHelpedJobsExceptionStaysWithThatJob) {
    const JobHandle helped = jobs.Schedule("Helped", Throw{"helped"});
    const JobHandle awaited = jobs.ScheduleAfter({helped}, "Awaited", Nothing, JobFailurePolicy::RunAnyway);
    Finish(awaited);
    EXPECT_EQ(Result(helped), "helped");
}

#ifdef __cpp_exceptions
TEST_F(JobsTest, JobsThatWaitInsideCatchRethrowTheirOwnExceptions) {
    Start(1);
    JobCounter firstGate(jobs, 1);
    JobCounter secondGate(jobs, 1);
    const auto waitInCatch = [&](const char* text, JobHandle gate) {
        return jobs.Schedule("Catches", [this, text, gate] {
            EXPECT_FALSE(std::current_exception());
            try {
                throw std::runtime_error(text);
            } catch (...) {
                jobs.Wait(gate);
                throw;
            }
        });
    };
    const JobHandle first = waitInCatch("first", firstGate);
    AwaitParks(1);
    const JobHandle second = waitInCatch("second", secondGate);
    AwaitParks(2);
    firstGate.Signal();
    EXPECT_EQ(Result(first), "first");
    secondGate.Signal();
    EXPECT_EQ(Result(second), "second");
}

TEST_F(JobsTest, AJobThatWaitsWhileUnwindingDoesNotLookLikeItToOthers) {
    Start(1);
    JobCounter gate(jobs, 1);
    const JobHandle unwinding = jobs.Schedule("Unwinds", [&] {
        const ScopedJob guard(jobs, jobs.ScheduleAfter({gate}, "Guarded", Nothing));
        throw std::runtime_error("unwinding");
    });
    AwaitParks(1);
    FinishWithoutHelp(jobs.Schedule("Other", [] { EXPECT_EQ(std::uncaught_exceptions(), 0); }));
    gate.Signal();
    EXPECT_EQ(Result(unwinding), "unwinding");
}
#endif

TEST_P(AtEachCount, OnlyAFailureThatNobodyTakesIsReported) {
    std::vector<std::string> heard;
    Start(GetParam(), {.onUnhandledFailure = [&](std::string_view name, const std::exception_ptr& error) {
              EXPECT_THROW_IF_ABLE(std::rethrow_exception(error), std::runtime_error);
              heard.emplace_back(name);
          }});
    const auto failing = [&](const char* name) { return jobs.Schedule(name, Throw{""}, JobTarget::MainThread); };
    jobs.Detach(failing("DetachedFirst"));
    const JobHandle failedFirst = failing("FailedFirst");
    const JobHandle takenBefore = failing("TakenBefore");
    const JobHandle takenAfter = failing("TakenAfter");
    const JobHandle released = failing("Released");
    const JobHandle before = jobs.ScheduleAfter({takenBefore}, "Takes", Nothing);
    const JobHandle parent = jobs.Schedule("Parent", Nothing, JobTarget::MainThread);
    jobs.Detach(jobs.ScheduleChild(parent, "Child", Throw{"child"}, JobTarget::MainThread));
    jobs.PumpMainThreadJobs();
    const JobHandle after = jobs.ScheduleAfter({takenAfter}, "Takes", Nothing);
    for (const JobHandle job : {failedFirst, takenBefore, takenAfter, before, after}) jobs.Detach(job);
    jobs.Release(released);
    EXPECT_EQ(Result(parent), "child");
    EXPECT_THAT(heard, testing::ElementsAre("DetachedFirst", "FailedFirst"));
}

TEST_F(JobsTest, WithoutHandlersTheReportsGoToStderr) {
    testing::internal::CaptureStderr();
    Start(0, {.jobCapacity = 1});
    jobs.Detach(jobs.Schedule("Telemetry.Flush", Throw{"disk full"}));
    EXPECT_FALSE(jobs.Schedule("Second", Nothing).IsValid());
    jobs.Shutdown();
    EXPECT_THAT(testing::internal::GetCapturedStderr(),
                testing::AllOf(testing::HasSubstr("\"Telemetry.Flush\" failed: disk full"),
                               testing::HasSubstr("named \"Telemetry.Flush\""), testing::HasSubstr("jobCapacity")));
}

TEST_P(Jobs, CancelStopsAJobThatHasNotStartedAtOnce) {
    JobCounter gate(jobs, 1);
    const auto never = [] { ADD_FAILURE(); };
    const JobHandle created = jobs.ScheduleAfter({gate}, "Created", never);
    const JobHandle queued = jobs.Schedule("Queued", never, JobTarget::MainThread);
    const JobHandle loop = ParallelFor(jobs, {gate}, 9, 1, "Loop", [=](ParallelForRange) { never(); });
    for (const JobHandle job : {created, queued, loop}) {
        EXPECT_TRUE(jobs.Cancel(job));
        EXPECT_FALSE(jobs.Cancel(job));
        EXPECT_EQ(jobs.GetState(job), JobState::Cancelled);
        EXPECT_EQ(Result(job), "cancelled");
    }
    // It takes a cancelled job's slot, to which the gate still has an edge.
    JobCounter next(jobs, 1);
    gate.Signal();
    EXPECT_EQ(jobs.PumpMainThreadJobs(), 0U);
    EXPECT_FALSE(jobs.IsComplete(next));
}

TEST_P(WithWorkers, ARunningJobCanPollForCancellation) {
    Latch started;
    const JobHandle job = jobs.Schedule("Polls", [&] {
        EXPECT_FALSE(jobs.IsCancellationRequested());
        started.CountDown();
        SpinUntil([&] { return jobs.IsCancellationRequested(); });
    });
    started.Wait();
    EXPECT_FALSE(jobs.Cancel(job));
    Finish(job);
}

}  // namespace
}  // namespace chika::jobs::test
