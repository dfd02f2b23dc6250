#include "support.hpp"

#include <chika/jobs/task.hpp>

#include <set>

#ifdef __linux__
#include <pthread.h>
#include <sched.h>
#endif

namespace chika::jobs::test {
namespace {

constexpr JobOptions kBackground{.target = JobTarget::Background};

TEST_F(JobsTest, BackgroundThreadsStartAsNeededUpToTheSettingAndLeaveTheWorkersFree) {
    std::atomic<int> threads = 0;
    Start(1, {.maxBackgroundThreads = 3,
              .onBackgroundStart = [&](uint32_t) { ++threads; },
              .onBackgroundExit = [&](uint32_t) { --threads; }});
    Fibonacci(jobs, 8);
    EXPECT_EQ(threads, 0);
    Latch gate;
    std::mutex mutex;
    std::set<uint32_t> indices;
    std::atomic<int> started = 0;
    const auto read = [&] {
#ifdef __linux__
        int policy = 0;
        sched_param parameters{};
        pthread_getschedparam(pthread_self(), &policy, &parameters);
        EXPECT_EQ(policy, SCHED_IDLE);
#endif
        std::unique_lock lock(mutex);
        indices.insert(jobs.ThreadIndex());
        lock.unlock();
        ++started;
        gate.Wait();
    };
    for (int i = 0; i < 6; ++i) Spawn(std::cref(read), kBackground);
    SpinUntil([&] { return started == 3; });
    FinishWithoutHelp(jobs.Schedule("Frame", Nothing));
    EXPECT_EQ(started, 3);
    const uint32_t count = jobs.ThreadCount();
    gate.CountDown();
    jobs.Shutdown();
    EXPECT_EQ(started, 6);
    EXPECT_THAT(indices,
                testing::AllOf(testing::SizeIs(3), testing::Each(testing::AllOf(testing::Gt(1U), testing::Lt(count)))));
    EXPECT_EQ(threads, 0);
}

TEST_F(JobsTest, AQueuedBackgroundJobThatIsAwaitedRunsOnAnOrdinaryThread) {
    Start(1, {.maxBackgroundThreads = 1});
    Latch gate;
    const JobHandle blocker = jobs.Schedule("Blocker", [&] { gate.Wait(); }, kBackground);
    SpinUntil([&] { return jobs.GetState(blocker) == JobState::Running; });
    const auto check = [&] { EXPECT_LE(jobs.ThreadIndex(), 1U); };
    const auto waitInEachWay = [&] {
        Finish(jobs.Schedule("Itself", check, kBackground));
        Finish(ParallelFor(jobs, 8, 1, "Loop", [&](ParallelForRange) { check(); }, kBackground));
        const JobHandle read = jobs.Schedule("Read", check, kBackground);
        const JobHandle decode = jobs.ScheduleAfter({read}, "Decode", check, kBackground);
        Finish({jobs.ScheduleAfter({decode}, "Use", Nothing), decode, read});
    };
    waitInEachWay();
    OnAnotherThread(waitInEachWay);
    FinishWithoutHelp(jobs.Schedule("Waiter", waitInEachWay));
    gate.CountDown();
    Finish(blocker);
}

TEST_F(JobsTest, BackgroundJobsThatWaitForEachOtherNeedOnlyOneThread) {
    Start(1, {.maxBackgroundThreads = 1});
    JobCounter last(jobs, 1);
    const JobHandle first = jobs.Schedule("First", [&] { jobs.Wait(last); }, kBackground);
    Spawn([&] { last.Signal(); }, kBackground);
    FinishWithoutHelp(first);
}

TEST_F(JobsTest, TheWorkersRunBackgroundJobsIfNoThreadCanBeStarted) {
    Start(1, {}, {.refusesBackgroundThreads = true});
    for (int i = 0; i < 3; ++i)
        FinishWithoutHelp(jobs.Schedule("Read", [&] { EXPECT_EQ(jobs.ThreadIndex(), 1U); }, kBackground));
}

TEST_F(JobsTest, WithNoWorkersBackgroundJobsRunOnTheMainThreadAfterTheOthers) {
    Start(0);
    std::string order;
    Spawn([&] { order += 'n'; });
    Spawn([&] { order += jobs.IsMainThread() ? 'b' : '?'; }, kBackground);
    jobs.Shutdown();
    EXPECT_EQ(order, "nb");
}

Task<bool> ReadThenUpload(JobSystem& jobs) {
    co_await ResumeInBackground();
    const bool wasInBackground = jobs.ThreadIndex() > jobs.GetWorkerCount();
    co_await ResumeOnWorker();
    co_return wasInBackground&& jobs.ThreadIndex() == 1;
}

TEST_F(JobsTest, ATaskMovesToTheBackgroundAndBack) {
    Start(1);
    StartedTask<bool> task = StartTask(jobs, ReadThenUpload(jobs));
    SpinUntil([&] { return jobs.IsComplete(task.Handle()); });
    EXPECT_TRUE(task.Get());
}

}  // namespace
}  // namespace chika::jobs::test
