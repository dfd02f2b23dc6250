#include "support.hpp"

#include <chika/jobs/task.hpp>
#include <memory>

namespace chika::jobs::test {

template <size_t kAlignment>
struct alignas(kAlignment) Aligned {
    char bytes[kAlignment];
};

namespace {

Task<int> Constant(int value) {
    co_return value;
}

#ifdef __cpp_exceptions
Task<> Failing(const char* text) {
    throw std::runtime_error(text);
    co_return;
}
#endif

Task<int> Doubled(JobSystem& jobs, int value) {
    co_await ScopedJob(jobs, jobs.Schedule("Double", [&] { value *= 2; }));
    co_return value;
}

Task<int> Depth(int depth) {
    if (depth == 0) co_return 0;
    co_return 1 + co_await Depth(depth - 1);
}

TEST_P(Jobs, ValuesComeThroughTasks) {
    const auto task = [&]() -> Task<std::unique_ptr<int>> {
        co_return std::make_unique<int>(co_await Doubled(jobs, co_await Constant(21)));
    };
    EXPECT_EQ(*SyncWait(jobs, task()), 42);
}

#ifdef __cpp_exceptions
TEST_P(Jobs, ExceptionsComeThroughTasksAndJobs) {
    const JobHandle failed = jobs.Schedule("Fails", Throw{"job"}, JobTarget::MainThread);
    const auto task = [&]() -> Task<> {
        EXPECT_THROW(co_await failed, std::runtime_error);
        EXPECT_THROW(co_await JobHandle(), InvalidJobHandleError);
        co_await Failing("task");
    };
    StartedTask<void> started = StartTask(jobs, task());
    const JobHandle after = jobs.ScheduleAfter({started.Handle()}, "After", Nothing, JobFailurePolicy::Propagate);
    EXPECT_THAT([&] { started.Get(); }, testing::ThrowsMessage<std::runtime_error>(testing::StrEq("task")));
    EXPECT_EQ(Result(after), "task");
    EXPECT_EQ(Result(failed), "job");
}
#endif

TEST_P(Jobs, WhenAllRunsTasksSideBySide) {
    JobCounter met(jobs, 2);
    const auto meet = [&](int value) -> Task<int> {
        met.Signal();
        co_await met;
        co_return value;
    };
    const auto nothing = []() -> Task<> { co_return; };
    EXPECT_EQ(SyncWait(jobs, WhenAll(meet(1), nothing(), meet(2))), std::tuple(1, std::monostate(), 2));

    std::vector<Task<int>> many(100);
    for (int i = 0; i < 100; ++i) many[i] = Doubled(jobs, i);
    const std::vector<int> values = SyncWait(jobs, WhenAll(std::move(many)));
    for (int i = 0; i < 100; ++i) EXPECT_EQ(values.at(i), 2 * i);
}

#ifdef __cpp_exceptions
TEST_P(Jobs, WhenAllThrowsOnlyAfterAllHaveEnded) {
    bool ended = false;
    const auto slow = [&]() -> Task<> {
        co_await ResumeOnMainThread();
        ended = true;
    };
    const JobHandle first = jobs.Schedule("Fails", Throw{"job"});
    const JobHandle second = jobs.Schedule("Slow", Nothing, JobTarget::MainThread);
    const auto task = [&]() -> Task<> {
        EXPECT_THROW(co_await WhenAll(first, second), std::runtime_error);
        EXPECT_TRUE(jobs.Release(first) && jobs.Release(second));
        EXPECT_THROW(co_await WhenAll(Failing("task"), slow()), std::runtime_error);
        EXPECT_TRUE(ended);
    };
    SyncWait(jobs, task());
}
#endif

TEST_P(Jobs, ATaskMovesToTheMainThreadAndBack) {
    const auto task = [&]() -> Task<> {
        co_await ResumeOnMainThread();
        EXPECT_TRUE(jobs.IsMainThread());
        co_await Doubled(jobs, 1);
        EXPECT_TRUE(jobs.IsMainThread());
        co_await ResumeOnWorker();
        EXPECT_EQ(jobs.IsMainThread(), GetParam() == 0);
    };
    SyncWait(jobs, task());
}

// This file is built without optimisation, where GCC makes no tail calls.
TEST_P(AtEachCount, AwaitingFinishedThingsTakesConstantStack) {
    Start(GetParam(), {.stackSize = 64 << 10});
    const JobCounter finished(jobs, 0);
    const int count = GetParam() == 1 ? Scaled(1'000'000, 50'000) : 20'000;
    const auto task = [&]() -> Task<int> {
        int sum = 0;
        for (int i = 0; i < count; ++i) {
            co_await finished;
            sum += co_await Constant(1);
        }
        co_return sum + co_await Depth(20'000);
    };
    EXPECT_EQ(SyncWait(jobs, task(), "Loop", {JobTarget::WorkerOnly}), count + 20'000);
}

Task<> HoldWhileAwaiting(std::shared_ptr<int> /*held*/, JobHandle job) {
    co_await job;
}

TEST_P(Jobs, CancelPendingDestroysEveryFrame) {
    const auto held = std::make_shared<int>();
    const JobCounter never(jobs, 1);
    const auto nested = [&](std::shared_ptr<int> copy) -> Task<> {
        co_await WhenAll(HoldWhileAwaiting(copy, never), HoldWhileAwaiting(copy, never));
    };
    StartedTask<void> kept = StartTask(jobs, HoldWhileAwaiting(held, never));
    for (int i = 0; i < 20; ++i) StartTask(jobs, nested(held)).Detach();
    SpinUntil([&] { return jobs.PumpMainThreadJobs() == 0 && jobs.GetStatistics().submittedJobs == 122; });
    StartTask(jobs, nested(held), "NeverStarts", {JobTarget::MainThread}).Detach();
    jobs.Shutdown(JobShutdownPolicy::CancelPending);
    EXPECT_EQ(held.use_count(), 1);
    EXPECT_EQ(kept.TryGet(), WaitResult::Cancelled);
    EXPECT_EQ(TrySyncWait(jobs, HoldWhileAwaiting(held, never)), WaitResult::Failed);
    EXPECT_THROW_IF_ABLE(SyncWait(jobs, HoldWhileAwaiting(held, never)), JobRefusedError);
    EXPECT_EQ(held.use_count(), 1);
}

// CancelPending sweeps the slots in order, and a new thread's come after all that have been used.
class Sweep : public JobsTest {
protected:
    void CancelPending() {
        std::optional<JobCounter> last;
        OnAnotherThread([&] { m_last = detail::Pack(last.emplace(jobs, 1)); });
        jobs.Shutdown(JobShutdownPolicy::CancelPending);
    }
    void SpinUntilSwept() {
        SpinUntil([&] { return jobs.IsComplete(detail::Unpack(m_last)); });
    }

private:
    std::atomic<uint64_t> m_last = 0;
};

TEST_F(Sweep, KeepsAFrameUntilTheJobThatItAwaitsHasEnded) {
    Start(2);
    Latch running;
    bool frameIsAlive = true;
    JobHandle inner;
    const auto task = [&]() -> Task<> {
        const std::shared_ptr<bool> local(&frameIsAlive, [](bool* alive) { *alive = false; });
        inner = jobs.Schedule("UsesFrame", [&] {
            running.CountDown();
            SpinUntilSwept();
            EXPECT_TRUE(frameIsAlive);
        });
        co_await inner;
    };
    StartTask(jobs, task()).Detach();
    running.Wait();
    SpinUntil([&] { return jobs.GetStatistics().submittedJobs == 3; });
    CancelPending();
    EXPECT_FALSE(frameIsAlive);
}

TEST_F(Sweep, TakesNoStackForASuspendedTask) {
    Start(2);
    const JobHandle load = Spawn([&] { SpinUntilSwept(); });
    SpinUntil([&] { return jobs.GetState(load) == JobState::Running; });
    for (int i = 0; i < 50; ++i) StartTask(jobs, HoldWhileAwaiting(nullptr, load)).Detach();
    SpinUntil([&] { return jobs.GetStatistics().submittedJobs == 101; });
    CancelPending();
    EXPECT_EQ(jobs.GetStatistics().parkedWaits, 0U);
}

TEST_F(JobsTest, CancelPendingEndsAChildsDependentsBeforeTheFrameThatWaitsForThem) {
    Start(0);
    const JobCounter never(jobs, 1);
    const JobHandle early = jobs.Schedule("Early", Nothing);
    jobs.Wait(early);
    const auto task = [&]() -> Task<> {
        const JobHandle child = jobs.ScheduleChild(jobs.CurrentJob(), "Child", Nothing, {.priority = JobPriority::Low});
        const ScopedJob dependent(jobs, jobs.ScheduleAfter({child}, "Dependent", Nothing));
        jobs.Release(early);  // so that the sweep reaches the resumption before the child
        co_await never;
    };
    StartTask(jobs, task()).Detach();
    jobs.PumpMainThreadJobs(1);
    jobs.Shutdown(JobShutdownPolicy::CancelPending);
    EXPECT_EQ(jobs.GetStatistics().cancelledJobs, 4U);
}

TEST_P(Jobs, AResumedTaskSeesThatItIsCancelled) {
    JobHandle handle;
    const auto task = [&]() -> Task<bool> {
        handle = jobs.CurrentJob();
        co_await ResumeOnWorker();
        const bool before = jobs.IsCancellationRequested();
        jobs.Cancel(handle);
        co_return !before && jobs.IsCancellationRequested();
    };
    EXPECT_TRUE(SyncWait(jobs, task()));
}

TEST_P(Jobs, DrainFinishesTasksAndTheirValuesOutliveIt) {
    StartedTask<int> task = StartTask(jobs, Doubled(jobs, 4));
    jobs.Shutdown();
    EXPECT_EQ(task.Get(), 8);
}

TEST_P(AtEachCount, APoolThatIsFullOfTasksHasRoomForThemAllToSuspend) {
    constexpr uint32_t kTasks = 500;
    Start(GetParam(), {.jobCapacity = kTasks + 1});
    JobCounter event(jobs, 1);
    std::vector<StartedTask<void>> tasks;
    while (tasks.size() < kTasks) tasks.push_back(StartTask(jobs, HoldWhileAwaiting(nullptr, event)));
    SpinUntil([&] {
        return jobs.PumpMainThreadJobs() == 0 &&
               jobs.GetStatistics().submittedJobs + jobs.GetStatistics().parkedWaits == 2 * kTasks;
    });
    EXPECT_EQ(jobs.GetStatistics().parkedWaits, 0U);
    event.Signal();
    for (StartedTask<void>& task : tasks) EXPECT_TRUE(task.TryGet());
}

Task<> AwaitAtDepth(int depth, JobHandle job) {
    if (depth != 0) co_await AwaitAtDepth(depth - 1, job);
    co_await job;
}

TEST_F(JobsTest, ALongChainOfSuspendedTasksIsDestroyedInConstantStack) {
    Start(0, {.stackSize = 64 << 10});
    const JobCounter never(jobs, 1);
    StartedTask<void> task = StartTask(jobs, AwaitAtDepth(Scaled(200'000, 20'000), never));
    jobs.PumpMainThreadJobs();
    jobs.Shutdown(JobShutdownPolicy::CancelPending);
    EXPECT_EQ(task.TryGet(), WaitResult::Cancelled);
}

template <size_t kAlignment>
Task<uintptr_t> MisalignmentOfLocal() {
    Aligned<kAlignment> local;
    co_await ResumeOnWorker();
    const volatile auto address = reinterpret_cast<uintptr_t>(&local);
    co_return address % kAlignment;
}

TEST_F(JobsTest, ATasksLocalsAreAligned) {
    Start(1);
    std::vector<Task<uintptr_t>> tasks;
    for (int i = 0; i < 20; ++i) {
        tasks.push_back(MisalignmentOfLocal<64>());
        tasks.push_back(MisalignmentOfLocal<512>());
    }
    EXPECT_THAT(SyncWait(jobs, WhenAll(std::move(tasks))), testing::Each(0));
}

TEST_P(AtEachCount, ATaskStillAwaitsWhenThePoolIsFull) {
    Start(GetParam(), {.jobCapacity = 2, .onPoolFull = [](std::string_view, uint32_t) {}});
    EXPECT_EQ(SyncWait(jobs, Doubled(jobs, 4)), 8);
}

}  // namespace
}  // namespace chika::jobs::test
