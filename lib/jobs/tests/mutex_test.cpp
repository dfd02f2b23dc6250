#include "support.hpp"

namespace chika::jobs::test {
namespace {

TEST_P(Jobs, AJobMutexExcludesJobsAndThreadsAndMayBeHeldAcrossAWait) {
    JobMutex mutex(jobs, "Total");
    int total = 0;
    const auto add = [&] {
        const std::lock_guard held(mutex);
        const int before = total;
        const JobHandle first = jobs.Schedule("First", Nothing);
        Finish({jobs.ScheduleAfter({first}, "Second", Nothing), first});
        total = before + 1;
    };
    JobCounter outsideDone(jobs, 1);
    std::thread outside([&] {
        for (int i = 0; i < 20; ++i) add();
        outsideDone.Signal();
    });
    const JobHandle loop = ParallelFor(jobs, 200, 1, "Adds", [&](ParallelForRange) { add(); });
    for (int i = 0; i < 20; ++i) add();
    Finish(loop);
    jobs.Wait(outsideDone);
    outside.join();
    EXPECT_EQ(total, 240);
}

TEST_F(JobsTest, AJobThatWantsAMutexLeavesItsThreadFree) {
    Start(1);
    JobMutex mutex(jobs);
    ASSERT_TRUE(mutex.try_lock());
    EXPECT_FALSE(mutex.try_lock());
    const JobHandle wants = jobs.Schedule("Wants", [&] { const std::lock_guard held(mutex); });
    AwaitParks(1);
    FinishWithoutHelp(jobs.Schedule("Other", Nothing));
    EXPECT_FALSE(jobs.IsComplete(wants));
    mutex.unlock();
    FinishWithoutHelp(wants);
}

TEST_F(JobsTest, AWaiterWhoseThreadIsAwayKeepsNoOtherFromTheMutex) {
    Start(1);
    JobMutex mutex(jobs);
    const auto use = [&] { const std::lock_guard held(mutex); };
    mutex.lock();
    const JobHandle first = jobs.Schedule("OnMain", use, JobTarget::MainThread);
    jobs.PumpMainThreadJobs();
    const JobHandle onWorker = jobs.Schedule("OnWorker", use);
    AwaitParks(2);
    const JobHandle last = jobs.Schedule("OnMain", use, JobTarget::MainThread);
    jobs.PumpMainThreadJobs();
    mutex.unlock();
    SpinUntil([&] { return jobs.IsComplete(onWorker); });
    Finish({onWorker, first, last});
}

TEST_F(JobsTest, AnIsolatedWaitResumesTheHolderOfAMutexThatItsJobWants) {
    Start(0);
    JobMutex mutex(jobs);
    JobCounter gate(jobs, 1);
    const JobHandle holder = jobs.Schedule("Holder", [&] {
        const std::lock_guard held(mutex);
        jobs.Wait(gate);
    });
    jobs.PumpMainThreadJobs();
    gate.Signal();
    const JobHandle wants = jobs.Schedule("Wants", [&] { const std::lock_guard held(mutex); });
    jobs.WaitIsolated(wants);
    Finish({wants, holder});
}

TEST_F(JobsTest, AJobMutexWorksWhileTheSystemIsNotRunning) {
    JobMutex mutex(jobs);
    int total = 0;
    const auto add = [&] {
        for (int i = 0; i < 2000; ++i) {
            const std::lock_guard held(mutex);
            if (++total % 100 == 0) std::this_thread::yield();
        }
    };
    std::thread first(add);
    std::thread second(add);
    add();
    first.join();
    second.join();
    EXPECT_EQ(total, 6000);
}

}  // namespace
}  // namespace chika::jobs::test
