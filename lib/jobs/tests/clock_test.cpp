// The scheduler with clocks that behave as those of other machines do. The linker sends its calls through this file.
#include "support.hpp"

#include <sys/syscall.h>

#include <array>
#include <cstdarg>
#include <ctime>

namespace {

// If set, the counter of ticks goes back by some minutes at every third of each thread's first readings.
constinit std::atomic<bool> g_goesBack = false;
constinit std::atomic<uint64_t> g_ticksAhead = uint64_t{1} << 61;
// If set, a sleep with a time limit lasts whole ticks of 15.6 ms, as by default on Windows.
constinit std::atomic<bool> g_hasCoarseTimers = false;
constinit std::atomic<int> g_coarseSleeps = 0;

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker chooses these names
extern "C" {
uint64_t __real__ZN5chika8profiler6detail5TicksEv();
long __real_syscall(long number, ...);

uint64_t __wrap__ZN5chika8profiler6detail5TicksEv() {
    static constinit thread_local int t_readings = 0;
    if (g_goesBack && t_readings < 600) {
        ++t_readings;
        if (t_readings % 3 == 0) g_ticksAhead -= uint64_t{1} << 42;
    }
    return __real__ZN5chika8profiler6detail5TicksEv() + g_ticksAhead;
}

long __wrap_syscall(long number, ...) {
    constexpr int kFutexWait = 128;
    constexpr long kTimerTick = 15'625'000;
    std::array<void*, 6> arguments{};
    va_list list;
    va_start(list, number);
    for (void*& each : arguments) each = va_arg(list, void*);
    va_end(list);
    timespec limit{};
    const auto operation = static_cast<int>(reinterpret_cast<intptr_t>(arguments[1]));
    if (g_hasCoarseTimers && number == SYS_futex && operation == kFutexWait && arguments[3] != nullptr) {
        limit = *static_cast<const timespec*>(arguments[3]);
        limit.tv_nsec = std::min((limit.tv_nsec / kTimerTick + 1) * kTimerTick, 999'999'999L);
        arguments[3] = &limit;
        ++g_coarseSleeps;
    }
    return __real_syscall(number, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4], arguments[5]);
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace chika::jobs::test {
namespace {

using namespace std::chrono_literals;

class SetWhileAlive {
public:
    explicit SetWhileAlive(std::atomic<bool>& flag) : m_flag(flag) { flag = true; }
    SetWhileAlive(const SetWhileAlive&) = delete;
    SetWhileAlive& operator=(const SetWhileAlive&) = delete;
    ~SetWhileAlive() { m_flag = false; }

private:
    std::atomic<bool>& m_flag;
};

TEST_P(WithWorkers, WorkersGoOnStealingAndFallAsleepWhenTheTicksGoBack) {
    const SetWhileAlive goesBack(g_goesBack);
    for (int round = 0; round < 20; ++round) {
        const std::array all{jobs.Schedule("Tiny", Nothing), jobs.Schedule("Tiny", Nothing)};
        for (const JobHandle job : all) FinishWithoutHelp(job);
        AwaitSleep();
    }
    // A step back that was taken for time spent would be minutes.
    EXPECT_LT(jobs.GetStatistics().executionNanoseconds, 600e9);
}

TEST_P(Jobs, ATimedWaitEndsWhenTheTicksGoBack) {
    const SetWhileAlive goesBack(g_goesBack);
    JobCounter never(jobs, 1);
    const auto timesOut = [&] { EXPECT_EQ(jobs.TryWaitFor(never, 2ms), WaitResult::TimedOut); };
    timesOut();
    OnAnotherThread(timesOut);
    Finish(jobs.Schedule("Waits", timesOut, JobTarget::WorkerOnly));
}

TEST_P(AtEachCount, AStallIsReportedWhenTheTicksGoBack) {
    const SetWhileAlive goesBack(g_goesBack);
    std::atomic<JobCounter*> awaited = nullptr;
    const auto signal = [&](std::string_view /*report*/) {
        if (JobCounter* counter = awaited.exchange(nullptr)) counter->Signal();
    };
    Start(GetParam(), {.stallTimeout = 4ms, .onStall = signal});
    JobCounter read(jobs, 1);
    awaited = &read;
    EXPECT_EQ(jobs.TryWait(read), WaitResult::Completed);
    jobs.Shutdown();
}

// Each of these waits depends on naps.
TEST_P(Jobs, WaitsThatNapEndWithCoarseTimers) {
    const SetWhileAlive coarse(g_hasCoarseTimers);
    const auto finishAfterANap = [&](auto wait) {
        JobCounter read(jobs, 1);
        const JobHandle decode = jobs.ScheduleAfter({read}, "Decode", Nothing);
        std::thread disk([&, before = g_coarseSleeps.load()] {
            SpinUntil([&] { return g_coarseSleeps > before; });
            read.Signal();
        });
        EXPECT_EQ(wait(decode), WaitResult::Completed);
        disk.join();
        Finish(decode);
    };
    finishAfterANap([&](JobHandle job) { return jobs.TryWaitFor(job, 1h); });
    finishAfterANap([&](JobHandle job) { return jobs.TryWaitIsolated(job); });
    JobSystem second;
    ASSERT_TRUE(second.Initialize({.workerCount = 0}));
    finishAfterANap([&](JobHandle job) { return jobs.TryWait(job); });
}

}  // namespace
}  // namespace chika::jobs::test
