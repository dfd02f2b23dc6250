#include "support.hpp"

#include <random>

namespace chika::jobs::test {
namespace {

template <class F>
void RunOn(JobSystem& system, JobTarget target, F work) {
    ScopedJob(system, system.Schedule("Step", work, target)).Wait();
}

// The two share the test's thread as their main one.
class TwoSystems : public AtEachCount {
protected:
    void SetUp() override {
        Start(GetParam());
        ASSERT_TRUE(other.Initialize({.workerCount = std::min(GetParam(), 2U)}));
    }

    // Each level waits for the next in a system, on a target and in a way that the seed picks.
    void Descend(uint32_t seed, int depth) {
        ++visits;
        if (depth == 0) return;
        std::minstd_rand random(seed);
        random.discard(3);
        JobSystem& system = random() % 2 == 0 ? jobs : other;
        const JobHandle here[] = {jobs.CurrentJob(), other.CurrentJob()};
        const JobOptions options{static_cast<JobTarget>(random() % 3), {}, static_cast<JobPriority>(random() % 3)};
        const auto seeds = std::array{static_cast<uint32_t>(random()), static_cast<uint32_t>(random())};
        const auto each = [this, seeds, depth](ParallelForRange range) { Descend(seeds[range.begin], depth - 1); };
        const ScopedJob loop(system, ParallelFor(system, 2, 1, "Level", each, options));
        if (random() % 2 == 0) ScopedJob(system, system.ScheduleAfter({loop.Handle()}, "After", Nothing)).Wait();
        system.Wait(loop.Handle());
        EXPECT_EQ(jobs.CurrentJob(), here[0]);
        EXPECT_EQ(other.CurrentJob(), here[1]);
    }

    JobSystem other;
    std::atomic<int> visits = 0;
};
INSTANTIATE_TEST_SUITE_P(Workers, TwoSystems, testing::Values(0, 1, 2, 8), testing::PrintToStringParamName());

TEST_P(TwoSystems, WaitForEachOthersJobsInAnyPattern) {
    const int seeds = Scaled(40, 10);
    for (int seed = 1; seed <= seeds; ++seed) Descend(seed, 5);
    EXPECT_EQ(visits, seeds * 63);
}

TEST_P(TwoSystems, AWorkerThatWaitsOnTheOtherGoesOnServingItsOwn) {
    using enum JobTarget;
    RunOn(jobs, WorkerOnly, [&] { RunOn(other, WorkerOnly, [&] { RunOn(jobs, WorkerOnly, [&] { ++visits; }); }); });
    RunOn(other, WorkerOnly, [&] { RunOn(jobs, MainThread, [&] { ++visits; }); });
    EXPECT_EQ(visits, 2);
}

TEST_P(TwoSystems, AJobMayStartAndStopASystemOfItsOwn) {
    const auto withLocalSystem = [&] {
        JobSystem local;
        local.Initialize({.workerCount = GetParam() % 2});
        local.Detach(local.Schedule("Drained", [&] { RunOn(jobs, JobTarget::AnyWorker, [&] { ++visits; }); }));
        RunOn(local, JobTarget::MainThread, [&] { ++visits; });
    };
    RunOn(jobs, JobTarget::WorkerOnly, withLocalSystem);
    const JobHandle pumped = jobs.Schedule("Pumped", withLocalSystem, JobTarget::MainThread);
    SpinUntil([&] { return jobs.PumpMainThreadJobs() == 0 && jobs.IsComplete(pumped); });
    Finish(pumped);
    const JobHandle isolated = jobs.Schedule("Isolated", withLocalSystem, JobTarget::MainThread);
    jobs.WaitIsolated(isolated);
    Finish(isolated);
    EXPECT_EQ(visits, 6);
}

TEST_P(TwoSystems, OneMayBeDestroyedOnAnotherThreadWhileTheMainOneWaitsInTheOther) {
    auto third = std::make_unique<JobSystem>();
    third->Initialize({.workerCount = GetParam() % 2});
    for (int i = 0; i < 50; ++i) third->Detach(third->Schedule("Main", [&] { ++visits; }, JobTarget::MainThread));
    JobCounter done(jobs, 1);
    std::thread destroyer([&] {
        third.reset();
        done.Signal();
    });
    jobs.Wait(done);
    destroyer.join();
    EXPECT_EQ(visits, 50);
}

TEST_F(JobsTest, TheMainThreadDoesNotHelpASystemThatItIsNotWaitingIn) {
    Start(1);
    JobSystem other;
    other.Initialize({.workerCount = 0});
    Latch gate;
    const JobHandle occupied = OccupyWorker(gate);
    const JobHandle longJob = jobs.Schedule("Long", [&] { EXPECT_FALSE(jobs.IsMainThread()); });
    JobCounter pumped(other, 1);
    Spawn([&] { pumped.Signal(); }, {JobTarget::MainThread});
    other.Wait(pumped);
    gate.CountDown();
    FinishWithoutHelp(longJob);
    Finish(occupied);
}

}  // namespace
}  // namespace chika::jobs::test
