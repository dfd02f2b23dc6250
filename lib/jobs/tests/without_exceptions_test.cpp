// Compiled without exceptions or RTTI, and linked with the library however that was built.
#include <chika/jobs.h>

#include <chika/jobs.hpp>
#include <chika/jobs/fence.hpp>
#include <chika/jobs/job_graph.hpp>
#include <chika/jobs/task.hpp>

#include <gtest/gtest.h>

#include <atomic>

namespace chika::jobs::test {
namespace {

struct Held {
    explicit Held(std::atomic<int>& total) : count(total) { ++count; }
    ~Held() { --count; }

    std::atomic<int>& count;
};

class WithoutExceptions : public testing::Test {
protected:
    WithoutExceptions() { jobs.Initialize({.workerCount = 2}); }

    JobHandle Failing() {
        return jobs.Schedule("Fails", [this] { jobs.FailCurrentJob("no disk"); });
    }

    Task<int> AwaitAtDepth(int depth, JobHandle job) {
        const Held held(liveFrames);
        if (depth == 0) co_await job;
        if (depth != 0) co_await AwaitAtDepth(depth - 1, job);
        ADD_FAILURE() << "it went on after a failure";
        co_return 0;
    }

    std::atomic<int> liveFrames = 0;
    JobSystem jobs;
};

TEST_F(WithoutExceptions, AFailedAwaitEndsEveryTaskThatAwaitsIt) {
    ScopedJob failed(jobs, Failing());
    EXPECT_EQ(TrySyncWait(jobs, AwaitAtDepth(1000, failed.Handle())).Reason(), "no disk");
    const auto both = WhenAll(AwaitAtDepth(0, failed.Handle()), AwaitAtDepth(2, failed.Handle()));
    const auto awaitBoth = [&]() -> Task<> {
        co_await both;
        ADD_FAILURE();
    };
    EXPECT_EQ(TrySyncWait(jobs, awaitBoth()).Reason(), "no disk");
    EXPECT_EQ(liveFrames, 0);
    EXPECT_EQ(*TrySyncWait(jobs, WhenEnded(failed.Handle())), WaitResult::Failed);
    EXPECT_EQ(failed.TryWait(), WaitResult::Failed);
}

TEST_F(WithoutExceptions, ATaskThatReportsAFailureHasNoValueEvenAfterShutdown) {
    const auto task = [&]() -> Task<int> {
        co_await ResumeOnWorker();
        jobs.FailCurrentJob("first");
        jobs.FailCurrentJob("second");
        co_return 1;
    };
    StartedTask<int> started = StartTask(jobs, task());
    EXPECT_TRUE(jobs.TryShutdown());
    EXPECT_EQ(started.TryGet().Reason(), "first");
}

TEST_F(WithoutExceptions, ABusyFencesFailureStaysInIt) {
    SetDefaultJobSystem(jobs);
    JobFence fence;
    ScheduleJob(fence, [](JobSystem* system) { system->FailCurrentJob("no disk"); }, &jobs);
    ScheduleJob(fence, [](void*) { ADD_FAILURE(); }, nullptr);
    EXPECT_EQ(TrySyncFence(fence).Reason(), "no disk");
}

TEST_F(WithoutExceptions, ACountThatDoesNotFitIsARefusal) {
    EXPECT_FALSE(ParallelFor(jobs, 5'000'000'000, 1, "Wide", [](ParallelForRange) {}).IsValid());
}

TEST_F(WithoutExceptions, AFailureThatNobodyTakesGoesToTheHandlerAsText) {
    std::string heard;
    jobs.Shutdown();
    jobs.Initialize({.onUnhandledReason = [&](std::string_view name, std::string_view reason) {
        heard = std::string(name) + ": " + std::string(reason);
    }});
    jobs.Detach(Failing());
    jobs.Shutdown();
    EXPECT_EQ(heard, "Fails: no disk");
}

}  // namespace
}  // namespace chika::jobs::test
