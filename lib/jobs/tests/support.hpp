#pragma once

#include <chika/jobs.hpp>

#include "job/access.hpp"
#include "system/lifecycle.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace chika::jobs::test {

#ifdef CHIKA_SLOW_BUILD
inline constexpr bool kSlowBuild = true;
#else
inline constexpr bool kSlowBuild = false;
#endif

// Sanitizers and emulators get the smaller size.
constexpr int Scaled(int full, int slow) {
    return kSlowBuild ? slow : full;
}

// Blocks threads without the scheduler's knowledge. libstdc++'s own latch can lose a wake-up.
class Latch {
public:
    explicit Latch(int count = 1) : m_count(count) {}

    void CountDown() {
        const std::lock_guard lock(m_mutex);
        if (--m_count == 0) m_changed.notify_all();
    }
    void Wait() {
        std::unique_lock lock(m_mutex);
        m_changed.wait(lock, [&] { return m_count <= 0; });
    }
    void ArriveAndWait() {
        CountDown();
        Wait();
    }

private:
    std::mutex m_mutex;
    std::condition_variable m_changed;
    int m_count;
};

// Polls, so that the main thread gives the scheduler no help.
template <class Condition>
void SpinUntil(Condition condition) {
    while (!condition()) std::this_thread::yield();
}

template <class F>
void OnAnotherThread(F function) {
    std::thread(function).join();
}

inline void Nothing() {}

// Keeps its thread for about that long. On Windows a short sleep lasts a whole tick of the timer, or with MinGW no
// time.
inline void WorkFor(std::chrono::microseconds time) {
#ifdef _WIN32
    SpinUntil([end = std::chrono::steady_clock::now() + time] { return std::chrono::steady_clock::now() >= end; });
#else
    std::this_thread::sleep_for(time);
#endif
}

// Keeps its thread for long enough to count as a long job.
inline void LongWork() {
    WorkFor(std::chrono::microseconds(400));
}

// An attached thread that runs whatever is sent to it.
class PumpingThread {
public:
    explicit PumpingThread(JobSystem& jobs)
        : m_thread([this, &jobs] {
              AttachedThread attached(jobs, "Pumping");
              m_attached = &attached;
              while (!m_stops) attached.Pump() == 0 ? std::this_thread::yield() : void();
          }) {
        SpinUntil([&] { return m_attached != nullptr; });
    }
    PumpingThread(const PumpingThread&) = delete;
    PumpingThread& operator=(const PumpingThread&) = delete;
    ~PumpingThread() {
        m_stops = true;
        m_thread.join();
    }

    [[nodiscard]] AttachedThread& Attached() const { return *m_attached; }
    [[nodiscard]] std::thread::id Id() const { return m_thread.get_id(); }

private:
    std::atomic<AttachedThread*> m_attached = nullptr;
    std::atomic<bool> m_stops = false;
    std::thread m_thread;
};

// Fails the running job: by a throw, or where there are no exceptions through the fixture's system.
struct Throw {
    static inline JobSystem* system = nullptr;
    const char* text;

#ifdef __cpp_exceptions
    void operator()() const { throw std::runtime_error(text); }
#else
    void operator()() const { system->FailCurrentJob(text); }
#endif
};

// For the forms without Try, which can fail only where there are exceptions.
#ifdef __cpp_exceptions
#define EXPECT_THROW_IF_ABLE(statement, Exception) EXPECT_THROW(statement, Exception)
#else
#define EXPECT_THROW_IF_ABLE(statement, Exception) static_cast<void>([&] { statement; })
#endif

// Checks both forms of the wait.
#define EXPECT_WAIT_FAILS(job, result, Exception)         \
    do {                                                  \
        EXPECT_EQ(jobs.TryWait(job), WaitResult::result); \
        EXPECT_THROW_IF_ABLE(jobs.Wait(job), Exception);  \
    } while (false)

inline long Fibonacci(JobSystem& jobs, int n, bool newestFirst = false) {
    if (n < 2) return n;
    long a = 0;
    long b = 0;
    const JobHandle first = jobs.Schedule("Fib", [&, n] { a = Fibonacci(jobs, n - 1, newestFirst); });
    const JobHandle second = jobs.Schedule("Fib", [&, n] { b = Fibonacci(jobs, n - 2, newestFirst); });
    for (const JobHandle job : {newestFirst ? second : first, newestFirst ? first : second}) {
        jobs.Wait(job);
        jobs.Release(job);
    }
    return a + b;
}

// Fails a test that leaves a job unreleased, or the counts out of balance.
class JobsTest : public testing::Test {
protected:
    JobsTest() { Throw::system = &jobs; }

    void Start(uint32_t workers, JobSystemCreateInfo info = {}, const detail::Tuning& tuning = {}) {
        info.workerCount = workers;
        ASSERT_TRUE(detail::Start(detail::Access::HolderOf(jobs), info, tuning));
    }

    void TearDown() override {
        if (jobs.IsInitialized()) {
            EXPECT_EQ(CountSlots([](detail::EndState end) { return end.HasEnded(end.Generation()); }), 0)
                << "jobs were left unreleased";
        }
        jobs.Shutdown();
        const JobSystemStatistics counts = jobs.GetStatistics();
        EXPECT_EQ(counts.submittedJobs, counts.completedJobs + counts.failedJobs + counts.cancelledJobs);
        EXPECT_EQ(counts.queuedJobs, 0U);
    }

    template <class Predicate>
    int CountSlots(Predicate predicate) {
        const detail::ScopedContext context(detail::Access::HolderOf(jobs));
        int count = 0;
        context->GetRuntime().Slots().ForEachUsed(
            [&](const detail::Slot& slot) { count += predicate(slot.End().Load()) ? 1 : 0; });
        return count;
    }

    // Waits and releases. Gives "completed", "cancelled" or the exception's text.
    std::string Result(JobHandle job) {
        std::string result = "completed";
#ifdef __cpp_exceptions
        try {
            jobs.Wait(job);
        } catch (const JobCancelledError&) {
            result = "cancelled";
        } catch (const std::exception& error) {
            result = error.what();
        }
#else
        const WaitResult ending = jobs.TryWait(job);
        if (ending != WaitResult::Completed)
            result = ending == WaitResult::Cancelled ? "cancelled" : jobs.FailureReason(job);
#endif
        EXPECT_TRUE(jobs.Release(job));
        return result;
    }
    void Finish(JobHandle job) { EXPECT_EQ(Result(job), "completed"); }
    void Finish(Prerequisites all) {
        for (const JobHandle job : all) Finish(job);
    }
    void FinishWithoutHelp(JobHandle job) {
        SpinUntil([&] { return jobs.IsComplete(job); });
        Finish(job);
    }

    template <class F>
    JobHandle Spawn(F function, JobOptions options = {}) {
        options.detached = true;
        const JobHandle job = jobs.Schedule("Spawned", std::move(function), options);
        EXPECT_TRUE(job.IsValid());
        return job;
    }

    // Returns once a worker is stuck in the job, until `gate` opens.
    JobHandle OccupyWorker(Latch& gate) {
        const JobHandle job = jobs.Schedule("Occupy", [&gate] { gate.Wait(); }, JobTarget::WorkerOnly);
        SpinUntil([&] { return jobs.GetState(job) == JobState::Running; });
        return job;
    }
    void AwaitSleep() {
        SpinUntil([&] { return jobs.GetStatistics().sleepingWorkers == jobs.GetWorkerCount(); });
    }
    void AwaitParks(uint64_t count) {
        SpinUntil([&] { return jobs.GetStatistics().parkedWaits >= count; });
    }

    // Until threads that may run only some jobs have looked at that many more entries in the queues.
    void AwaitLooks(uint64_t count) {
        const detail::Runtime& runtime = detail::ScopedContext(jobs)->GetRuntime();
        const uint64_t before = runtime.Sum(detail::Count::EntriesLookedAt);
        SpinUntil([&] { return runtime.Sum(detail::Count::EntriesLookedAt) > before + count; });
    }

    JobSystem jobs;
};

// Not started, for tests that choose settings.
class AtEachCount : public JobsTest, public testing::WithParamInterface<uint32_t> {};

class Jobs : public AtEachCount {
    void SetUp() override { Start(GetParam()); }
};

// For tests in which the main thread stays out.
class WithWorkers : public Jobs {};

}  // namespace chika::jobs::test
