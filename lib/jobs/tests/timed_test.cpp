// The timed wait and the timed pump.
#include "support.hpp"

namespace chika::jobs::test {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

TEST_P(Jobs, ATimedWaitEndsNoEarlierThanAskedOnEveryKindOfThreadAndTheJobGoesOn) {
    JobCounter read(jobs, 1);
    const JobHandle decode = jobs.ScheduleAfter({read}, "Decode", Nothing);
    const auto timesOut = [&] {
        for (const auto timeout : {-1ms, 0ms, 3ms}) {
            const auto start = Clock::now();
            EXPECT_EQ(jobs.TryWaitFor(decode, timeout), WaitResult::TimedOut);
            EXPECT_GT(Clock::now() - start, timeout - 100us);  // the two clocks may differ a little
        }
    };
    timesOut();
    OnAnotherThread(timesOut);
    OnAnotherThread([&] {
        const AttachedThread audio(jobs, "Audio");
        timesOut();
    });
    for (const JobTarget target : {JobTarget::WorkerOnly, JobTarget::MainThread, JobTarget::Background}) {
        Finish(ParallelFor(jobs, 3, 1, "Waiters", [&](ParallelForRange) { timesOut(); }, {target}));
    }
    read.Signal();
    EXPECT_EQ(jobs.TryWaitFor(decode, std::chrono::nanoseconds::max()), WaitResult::Completed);
    Finish(decode);
    EXPECT_EQ(jobs.TryWaitFor(decode, 1ms), WaitResult::Stale);
}

TEST_P(Jobs, ATimedWaitEndsWhileShortJobsKeepComing) {
    JobCounter never(jobs, 1);
    std::atomic<bool> stops = false;
    const std::function<void()> tick = [&] {
        if (!stops) Spawn(std::cref(tick), {JobTarget::MainThread});
    };
    tick();
    EXPECT_EQ(jobs.TryWaitFor(never, 2ms), WaitResult::TimedOut);
    stops = true;
    jobs.PumpMainThreadJobs();
}

TEST_F(JobsTest, ATimedWaitDoesNotStartItsOwnJobIfThatMayBeLong) {
    Start(1);
    Latch gate;
    const JobHandle occupied = OccupyWorker(gate);
    const JobHandle load = jobs.Schedule("Load", [&] { gate.Wait(); });
    EXPECT_EQ(jobs.TryWaitFor(load, 2ms), WaitResult::TimedOut);
    gate.CountDown();
    Finish({load, occupied});
}

TEST_P(Jobs, ATimedPumpStartsNoJobAfterItsTime) {
    int ran = 0;
    const auto upload = [&] {
        ++ran;
        std::this_thread::sleep_for(2ms);
    };
    for (int i = 0; i < 5; ++i) Spawn(upload, {JobTarget::MainThread});
    EXPECT_EQ(jobs.PumpMainThreadJobsFor(0ms), 0U);
    const size_t first = jobs.PumpMainThreadJobsFor(3ms);
    EXPECT_LE(first, 2U);
    EXPECT_EQ(jobs.PumpMainThreadJobsFor(1h), 5 - first);
    EXPECT_EQ(ran, 5);
}

}  // namespace
}  // namespace chika::jobs::test
