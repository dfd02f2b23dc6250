// Each order that the library guarantees and the random programs do not use, and its nearest neighbour that has none.
#include <chika/jobs.hpp>
#include <chika/jobs/job_graph.hpp>
#include <chika/trace.hpp>

#include "scripted_trace.hpp"

#include <atomic>
#include <mutex>
#include <thread>

namespace chika::trace {
namespace {

using jobs::JobHandle;
using jobs::ScopedJob;

constexpr auto kWrite = [] { CHIKA_WRITES("data"); };
constexpr auto kRead = [] { CHIKA_READS("data"); };
constexpr auto kNothing = [] {};

// For a job to capture.
template <class Function>
std::shared_ptr<void> WhenDestroyed(Function function) {
    return {nullptr, [function](void*) { function(); }};
}

class RaceOrders : public testing::TestWithParam<uint32_t> {
protected:
    void SetUp() override {
        Start(256);
        profiler::StartCapture({.eventsPerThread = 4096});
    }

    void Start(uint32_t capacity) {
        ASSERT_TRUE(system.Initialize({.workerCount = GetParam(),
                                       .jobCapacity = capacity,
                                       .onUnhandledReason =
                                           [this](auto...) {
                                               kWrite();
                                               handled = true;
                                           },
                                       .onPoolFull = [](auto...) {}}));
    }

    void Finish(JobHandle job) {
        static_cast<void>(system.TryWait(job));
        system.Release(job);
    }

    // In a way that orders nothing in the trace.
    void RunUntil(const std::atomic<bool>& flag) {
        for (; !flag; std::this_thread::yield()) system.PumpMainThreadJobs();
    }

    static std::vector<std::string> Races() {
        profiler::StopCapture();
        std::ostringstream json;
        profiler::WriteTrace(profiler::Snapshot(), json);
        std::vector<std::string> pairs;
        for (const Race& race : FindRaces(ReadText(json.str())).races)
            pairs.push_back(std::min(race.first, race.second) + " and " + std::max(race.first, race.second));
        EXPECT_EQ(FindRaces(StopAndRead()).races.size(), pairs.size());
        return pairs;
    }

    std::atomic<bool> handled{false};
    jobs::JobSystem system;
};

TEST_P(RaceOrders, AllNodesOfAGraphAreUnderTheLockThatItsRunIs) {
    jobs::JobMutex lock(system);
    const auto update = [&] {
        jobs::JobGraph graph;
        const auto first = graph.Add("First", kWrite);
        graph.AddDependency(first, graph.Add("Second", kWrite));
        const std::lock_guard held(lock);
        Finish(graph.Run(system));
    };
    const JobHandle other = system.Schedule("Other", update);
    update();
    Finish(other);
    EXPECT_THAT(Races(), IsEmpty());
}

TEST_P(RaceOrders, ALockDoesNotCoverAJobThatItsHolderLeavesRunning) {
    jobs::JobMutex lock(system);
    std::vector<ScopedJob> left;
    for (int round = 0; round < 2; ++round) {
        std::atomic<bool> written{false};
        const std::lock_guard held(lock);
        left.emplace_back(system, system.Schedule("Left", [&] {
            kWrite();
            written = true;
        }));
        RunUntil(written);
        Finish(system.Schedule("Awaited", kNothing));
    }
    left.clear();
    EXPECT_THAT(Races(), ElementsAre("Left and Left"));
}

TEST_P(RaceOrders, NodesInAFullPoolKeepTheirNamesAndEdges) {
    system.Shutdown();
    Start(2);
    jobs::JobGraph graph;
    const auto top = graph.Add("Top", kWrite);
    const auto left = graph.Add("Left", kRead);
    const auto right = graph.Add("Right", kWrite);
    const auto bottom = graph.Add("Bottom", kWrite);
    for (const auto side : {left, right}) {
        graph.AddDependency(top, side);
        graph.AddDependency(side, bottom);
    }
    Finish(graph.Run(system));
    kWrite();
    EXPECT_THAT(Races(), ElementsAre("Left and Right"));
}

TEST_P(RaceOrders, ACancelComesBeforeWhatFollowsItsJobAndWaitsForNoPrerequisite) {
    std::atomic<bool> written{false};
    jobs::JobCounter never(system, 1);
    const JobHandle early = system.Schedule("Early", [&] {
        CHIKA_WRITES("other");
        written = true;
    });
    const JobHandle cancelled = system.ScheduleAfter({early, never}, "Cancelled", [held = WhenDestroyed(kWrite)] {});
    const JobHandle after = system.ScheduleAfter({cancelled}, "After", kRead, jobs::JobFailurePolicy::RunAnyway);
    RunUntil(written);
    const JobHandle canceller = system.Schedule("Canceller", [&] {
        kWrite();
        system.Cancel(cancelled);
        kRead();
    });
    Finish(after);
    CHIKA_READS("other");
    for (const JobHandle job : {canceller, cancelled, early}) Finish(job);
    EXPECT_THAT(Races(), ElementsAre("Early and Main"));
}

TEST_P(RaceOrders, APumpComesAfterItsJobsButNotAfterTheirChildren) {
    const auto pump = [&] {
        const auto job = [this] {
            kWrite();
            system.Detach(system.ScheduleChild(system.CurrentJob(), "Child", [] { CHIKA_WRITES("other"); }));
        };
        const ScopedJob parent(system, system.Schedule("Parent", job, jobs::JobTarget::MainThread));
        system.Detach(system.Schedule(
            "Plain", [held = WhenDestroyed([] { CHIKA_WRITES("third"); })] {}, jobs::JobTarget::MainThread));
        system.PumpMainThreadJobs();
        kWrite();
        CHIKA_READS("other");
        CHIKA_READS("third");
    };
    pump();
    Finish(system.Schedule("Pumper", pump, jobs::JobTarget::MainThread));
    EXPECT_THAT(Races(), testing::UnorderedElementsAre("Child and Main", "Child and Pumper"));
}

TEST_P(RaceOrders, ALockCoversWhatItsHolderPumpsOrCancels) {
    jobs::JobMutex lock(system);
    jobs::JobCounter never(system, 1);
    jobs::JobCounter destroyed(system, 1);
    const JobHandle other = system.Schedule("Other", [&] {
        const std::lock_guard held(lock);
        kWrite();
    });
    const auto destroy = [&] {
        kWrite();
        destroyed.Signal();
    };
    const JobHandle cancelled = system.ScheduleAfter({never}, "Cancelled", [held = WhenDestroyed(destroy)] {});
    {
        const std::lock_guard held(lock);
        system.Cancel(cancelled);
    }
    {
        const std::lock_guard held(lock);
        system.Detach(system.Schedule("Pumped", kWrite, jobs::JobTarget::MainThread));
        system.PumpMainThreadJobs();
    }
    for (const JobHandle job : {other, cancelled}) Finish(job);
    EXPECT_THAT(Races(), IsEmpty());
}

TEST_P(RaceOrders, AJobThatADestructorSchedulesComesAfterTheWholeLoop) {
    JobHandle next;
    Finish(jobs::ParallelFor(system, 4, 1, "Loop", [held = WhenDestroyed([&] {
                                                        next = system.Schedule("Next", kWrite);
                                                    })](jobs::ParallelForRange) { kRead(); }));
    Finish(next);
    EXPECT_THAT(Races(), IsEmpty());
}

TEST_P(RaceOrders, ADestructorThatRecordsNothingLeavesNoSlice) {
    Finish(system.Schedule("Quiet", [held = WhenDestroyed(kNothing)] {}));
    Finish(system.Schedule("Writes", [held = WhenDestroyed(kWrite)] {}));
    const Trace trace = StopAndRead();
    std::vector<JobIndex> destroyed;
    for (const Slice& slice : trace.slices) {
        if (slice.destroysCaptures) destroyed.push_back(slice.job);
    }
    EXPECT_THAT(NamesOf(trace, destroyed), ElementsAre("Writes"));
}

TEST_P(RaceOrders, AnEmptyLoopCompletes) {
    Finish(jobs::ParallelFor(system, 0, 1, "Empty", [](jobs::ParallelForRange) {}));
    const Trace trace = StopAndRead();
    EXPECT_EQ(trace.jobs[JobNamed(trace, "Empty")].outcome, JobOutcome::Completed);
}

TEST_P(RaceOrders, TheHandlerOfAFailureComesAfterItsJobAndOrdersNothingElse) {
    auto fail = [this, held = WhenDestroyed(kWrite)] {
        CHIKA_WRITES("other");
        system.FailCurrentJob("no such file");
    };
    static_cast<void>(system.Schedule("Fails", std::move(fail), {.detached = true}));
    RunUntil(handled);
    CHIKA_READS("other");
    system.Shutdown();
    kWrite();
    EXPECT_THAT(Races(), ElementsAre("Fails and Main"));
}

TEST_P(RaceOrders, TheHandlerComesAfterAJobThatIsDetachedOnceItHasFailed) {
    const JobHandle job = system.Schedule("Fails", [this] {
        kWrite();
        system.FailCurrentJob("no such file");
    });
    for (; system.FailureReason(job).empty(); std::this_thread::yield()) system.PumpMainThreadJobs();
    system.Detach(job);
    EXPECT_TRUE(handled);
    EXPECT_THAT(Races(), IsEmpty());
}

TEST_P(RaceOrders, ShutdownComesAfterTheSignalsThatItWaitsFor) {
    jobs::JobCounter saved(system, 1);
    std::atomic<bool> mayExit = false;
    std::thread saver([&] {
        kWrite();
        saved.Signal();
        while (!mayExit) std::this_thread::yield();
    });
    system.Shutdown();
    kWrite();
    mayExit = true;
    saver.join();
    EXPECT_THAT(Races(), IsEmpty());
}

TEST_P(RaceOrders, AThreadWithASystemOfItsOwnIsStartedAndJoinedLikeAnyOther) {
    kWrite();
    std::thread([] {
        jobs::JobSystem own;
        own.Initialize({.workerCount = 0, .jobCapacity = 64});
        kWrite();
    }).join();
    kWrite();
    EXPECT_THAT(Races(), IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Workers, RaceOrders, testing::Values(0, 1, 4));

TEST(ScriptedRaces, NeitherAWaitForALockNorADestructorOnAWorkerIsAPump) {
    const uint64_t forMain =
        SubmitValue(profiler::detail::QueueKind::MainThread, profiler::detail::JobKind::Plain, 1, 1);
    ScriptedCapture capture;
    capture.Submit(1, 1, "Upload", {}, forMain)
        .At(2, LockWaitBegin, 0, "lock", 1)
        .At(3, Start, 1)
        .At(4, Write, 0, "data");
    capture.At(5, Complete, 1).At(6, LockWaitEnd, 0, "lock", 1).At(20, Read, 0, "data");
    capture.On(2).At(10, ScopeBegin, 1, "Jobs.Destroy").At(11, Read, 0, "other").At(12, ScopeEnd, 1, "Jobs.Destroy");
    EXPECT_THAT(FindRaces(ReadText(capture.Json())).races, ElementsAre(testing::Field(&Race::first, "Upload")));
}

}  // namespace
}  // namespace chika::trace
