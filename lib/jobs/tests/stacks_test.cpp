// Which stack a job runs on, and what happens when many are parked.
#include "support.hpp"

#include <map>

namespace chika::jobs::test {
namespace {

uint32_t FiberCount(JobSystem& jobs) {
    return detail::ScopedContext(jobs)->GetRuntime().Fibers().Count();
}

// Each of these jobs parks until all have started.
void ParkTogether(JobSystem& jobs, int count) {
    JobCounter gate(jobs, count);
    std::vector<ScopedJob> all;
    while (std::ssize(all) < count) {
        all.emplace_back(jobs, jobs.Schedule("Waits", [&] {
            gate.Signal();
            jobs.Wait(gate);
        }));
    }
}

bool IsOnCurrentStack() {
    const StackBounds stack = CurrentStack();
    const auto here = platform::StackPointer();
    return here > reinterpret_cast<uintptr_t>(stack.low) && here < reinterpret_cast<uintptr_t>(stack.high);
}

TEST_P(AtEachCount, PassingMaxStacksCallsItsHandlerAndTheWorkFinishes) {
    std::atomic<int> calls = 0;
    Start(GetParam(), {.maxStacks = 20, .onStackLimit = [&] { ++calls; }});
    ParkTogether(jobs, 60);
    EXPECT_GT(calls, 0);
}

TEST_F(JobsTest, WithNoHandlerMaxStacksIsNamedOnce) {
    Start(0, {.maxStacks = 2});
    testing::internal::CaptureStderr();
    ParkTogether(jobs, 6);
    const std::string printed = testing::internal::GetCapturedStderr();
    EXPECT_THAT(printed, testing::HasSubstr("maxStacks"));
    EXPECT_EQ(std::ranges::count(printed, '\n'), 1);
}

// The jobs wait for an outside thread, which lets them go only once a fiber has been refused.
TEST_P(AtEachCount, WhenTheSystemRefusesFibersThreadsWaitForTheirParkedJobs) {
    constexpr uint32_t kFibers = 3;
    Start(GetParam(), {}, {.mostFibers = kFibers});
    testing::internal::CaptureStderr();
    JobCounter read(jobs, 1);
    std::thread disk([&] {
        AwaitParks(kFibers + GetParam() + 1);
        read.Signal();
    });
    std::atomic<int> ran = 0;
    Finish(ParallelFor(jobs, 100, 1, "Decode", [&](ParallelForRange) {
        jobs.Wait(read);
        ++ran;
    }));
    disk.join();
    jobs.Shutdown();
    testing::internal::GetCapturedStderr();
    EXPECT_EQ(ran, 100);
}

TEST_P(AtEachCount, ShutdownNeedsNoFiberIfNothingIsLeftToRun) {
    Start(GetParam(), {}, {.mostFibers = 0});
    testing::internal::CaptureStderr();
    jobs.Shutdown();
    testing::internal::GetCapturedStderr();
    EXPECT_FALSE(jobs.Schedule("Late", Nothing).IsValid());
}

void NeedMoreFibersThanThereAre() {
    JobSystem jobs;
    detail::Start(detail::Access::HolderOf(jobs), {.workerCount = 0}, {.mostFibers = 2});
    const JobHandle first = jobs.Schedule("First", Nothing, {.priority = JobPriority::Low});
    const JobHandle last = jobs.ScheduleAfter({first}, "Last", Nothing);
    for (int i = 0; i < 4; ++i) jobs.Detach(jobs.Schedule("Waits", [&] { jobs.Wait(last); }));
    jobs.Wait(last);
}

TEST(StackDeathTest, TheProcessAbortsOnlyIfNoWaitCanEverEnd) {
    EXPECT_DEATH(NeedMoreFibersThanThereAre(), "no wait can end");
}

TEST_F(JobsTest, JobsThatQueueForOneMutexDoNotEachTakeAFiber) {
    Start(1);
    JobMutex mutex(jobs);
    std::atomic<int> started = 0;
    std::atomic<bool> isHeld = false;
    const auto holder = [&] {
        const std::lock_guard held(mutex);
        isHeld = true;
        SpinUntil([&] { return started == 100; });
    };
    const JobHandle job = jobs.Schedule("Holder", holder, JobTarget::WorkerOnly);
    SpinUntil([&] { return isHeld.load(); });
    const auto start = std::chrono::steady_clock::now();
    Finish(ParallelFor(jobs, 100, 1, "Wants", [&](ParallelForRange) {
        ++started;
        const std::lock_guard held(mutex);
    }));
    // Beyond the first few, each start follows a pause, which no busy machine can make shorter.
    EXPECT_GT(std::chrono::steady_clock::now() - start, std::chrono::milliseconds(10));
    Finish(job);
}

TEST_P(AtEachCount, FibersThatStayUnusedAreFreed) {
    Start(GetParam(), {}, {.fiberIdleMilliseconds = 1});
    ParkTogether(jobs, 200);
    SpinUntil([&] {
        jobs.PumpMainThreadJobs();
        return FiberCount(jobs) <= 4 * (GetParam() + 1);  // those that threads keep to themselves
    });
    ParkTogether(jobs, 200);
    EXPECT_EQ(jobs.GetStatistics().completedJobs, 400U);
}

TEST_F(JobsTest, AWorkerRunsJobsOnItsOwnStackUnlessOneIsParkedThere) {
    StackBounds own;
    Start(1, {.stackSize = 16 << 20, .onWorkerStart = [&](uint32_t) { own = CurrentStack(); }});
    const auto stackOfNextJob = [&] {
        StackBounds stack;
        FinishWithoutHelp(jobs.Schedule("Looks", [&] {
            stack = CurrentStack();
            EXPECT_TRUE(IsOnCurrentStack());
            EXPECT_GT(platform::StackPointer() - reinterpret_cast<uintptr_t>(stack.low), 16U << 20);
        }));
        return stack.high;
    };
    EXPECT_EQ(stackOfNextJob(), own.high);
    EXPECT_EQ(FiberCount(jobs), 0U);
    JobCounter first(jobs, 1);
    JobCounter second(jobs, 1);
    const JobHandle onOwn = jobs.Schedule("Parks", [&] { jobs.Wait(first); });
    AwaitParks(1);
    EXPECT_NE(stackOfNextJob(), own.high);
    const JobHandle onFiber = jobs.Schedule("Parks", [&] { jobs.Wait(second); });
    AwaitParks(2);
    first.Signal();
    FinishWithoutHelp(onOwn);
    second.Signal();
    FinishWithoutHelp(onFiber);
    AwaitSleep();
    EXPECT_EQ(stackOfNextJob(), own.high);
}

size_t FreeStack() {
    return platform::StackPointer() - reinterpret_cast<uintptr_t>(CurrentStack().low);
}

// Uses up the stack until no more than `bytes` of it are left.
void CallWithStackOf(size_t bytes, const std::function<void()>& function) {
    volatile char filling[32 << 10];
    filling[0] = 0;
    FreeStack() > bytes ? CallWithStackOf(bytes, function) : function();
    filling[1] = filling[0];
}

// Microsoft's linker gives the main thread 1 MB.
void WaitOnAMainStackOf1MB(void* /*nothing*/) {
    CallWithStackOf(1'000'000, [] {
        JobSystem jobs;
        ASSERT_TRUE(jobs.Initialize({.workerCount = 0}));
        ScopedJob(jobs, jobs.Schedule("Looks", [] { EXPECT_GT(FreeStack(), 450'000U); })).Wait();
        EXPECT_EQ(Fibonacci(jobs, 10), 55);
        EXPECT_EQ(jobs.GetStatistics().parkedWaits, 0U);
    });
}

TEST(DefaultStackSize, LetsJobsRunInPlaceOnAMainStackOf1MB) {
    platform::Thread thread;
    ASSERT_TRUE(thread.Start(WaitOnAMainStackOf1MB, nullptr, 2 << 20));
    thread.Join();
}

TEST(DefaultStackSize, Is1MiBOnALargeMainStack) {
    const auto check = [](void* /*nothing*/) {
        JobSystem jobs;
        ASSERT_TRUE(jobs.Initialize({.workerCount = 0}));
        EXPECT_EQ(detail::ScopedContext(jobs)->Store().Settings().stackSize, 1U << 20);
    };
    platform::Thread thread;
    ASSERT_TRUE(thread.Start(check, nullptr, 4 << 20));
    thread.Join();
}

TEST_P(Jobs, CurrentStackHoldsTheCallerEverywhere) {
    EXPECT_TRUE(IsOnCurrentStack());
    OnAnotherThread([] { EXPECT_TRUE(IsOnCurrentStack()); });
    const JobHandle pumped = jobs.Schedule("Pumped", [] { EXPECT_TRUE(IsOnCurrentStack()); }, JobTarget::MainThread);
    const auto waits = [&] {
        jobs.Wait(pumped);
        EXPECT_TRUE(IsOnCurrentStack());
    };
    const JobHandle waiter = jobs.Schedule("Waits", waits);
    jobs.PumpMainThreadJobs();
    Finish({waiter, pumped});
    EXPECT_TRUE(IsOnCurrentStack());
}

// Keeps what a garbage collector would.
class StackTracker final : public JobObserver {
public:
    void OnStackSwitch(const StackSwitch& move) override {
        if (move.parked.high != nullptr) parked[move.parked.high] = move.parked.low;
        m_isSwitching = true;
    }
    void OnStackEntered(uint32_t /*thread*/, uint64_t /*stack*/) override {
        EXPECT_TRUE(std::exchange(m_isSwitching, false));
        EXPECT_TRUE(IsOnCurrentStack());
        parked.erase(CurrentStack().high);
    }

    std::map<std::byte*, std::byte*> parked;

private:
    bool m_isSwitching = false;
};

TEST_F(JobsTest, AnObserverLearnsWhichPartsOfStacksAreParked) {
    StackTracker tracker;
    Start(0, {.observer = &tracker});
    JobCounter gate(jobs, 1);
    std::byte* inUse = nullptr;
    const JobHandle job = jobs.Schedule("Parks", [&] {
        inUse = reinterpret_cast<std::byte*>(platform::StackPointer());  // NOLINT(performance-no-int-to-ptr)
        jobs.Wait(gate);
    });
    jobs.PumpMainThreadJobs();
    ASSERT_EQ(tracker.parked.size(), 1U);
    EXPECT_TRUE(tracker.parked.begin()->second < inUse && inUse < tracker.parked.begin()->first);
    gate.Signal();
    Finish(job);
    jobs.Shutdown();
    EXPECT_THAT(tracker.parked, testing::IsEmpty());
}

}  // namespace
}  // namespace chika::jobs::test
