#include "support.hpp"

#include <array>

namespace chika::jobs::test {
namespace {

// Volatile, so that the memory is really used.
template <class F>
CHIKA_NOINLINE void UseStack(size_t kibibytes, const F& then) {
    volatile char block[16 << 10];
    for (size_t i = 0; i < sizeof block; i += 1024) block[i] = 1;
    if (kibibytes > 16) {
        UseStack(kibibytes - 16, then);
    } else {
        then();
    }
    block[0] = block[1024];
}

void Nest(JobSystem& jobs, int depth, int& reached, size_t kibibytes = 0) {
    ++reached;
    const auto deeper = [&] {
        if (depth > 1)
            ScopedJob(jobs, jobs.Schedule("Nested", [&] { Nest(jobs, depth - 1, reached, kibibytes); })).Wait();
    };
    if (kibibytes == 0) {
        deeper();
    } else {
        UseStack(kibibytes, deeper);
    }
}

TEST_F(JobsTest, ALaterJobCanWaitForOneThatIsWaiting) {
    Start(1);
    const JobHandle unpumped = jobs.Schedule("Main", Nothing, JobTarget::MainThread);
    const JobHandle a = jobs.Schedule("A", [&] { jobs.Wait(unpumped); });
    AwaitParks(1);
    const JobHandle b = jobs.Schedule("B", [&] { jobs.Wait(a); });
    AwaitParks(2);
    EXPECT_EQ(jobs.PumpMainThreadJobs(), 1U);
    FinishWithoutHelp(b);
    Finish({a, unpumped});
}

TEST_P(Jobs, WaitingForOneselfOrAnAncestorIsAnError) {
    Finish(jobs.Schedule("Root", [&] {
        const JobHandle root = jobs.CurrentJob();
        EXPECT_WAIT_FAILS(root, WouldDeadlock, JobUsageError);
        const JobOptions detached{.detached = true};
        const auto grandchild = [this, root] { EXPECT_WAIT_FAILS(root, WouldDeadlock, JobUsageError); };
        const auto child = [=, this] { jobs.Detach(jobs.ScheduleChild(jobs.CurrentJob(), "Grandchild", grandchild)); };
        EXPECT_TRUE(jobs.ScheduleChild(root, "Child", child, detached).IsValid());
    }));
    Finish(ParallelFor(jobs, 50, 1, "Loop",
                       [&](ParallelForRange) { EXPECT_WAIT_FAILS(jobs.CurrentJob(), WouldDeadlock, JobUsageError); }));
}

TEST_F(JobsTest, ThousandsOfJobsCanWaitAtOnceAndResumeOnTheirThread) {
    Start(1);
    const JobHandle unpumped = jobs.Schedule("Main", Nothing, JobTarget::MainThread);
    std::vector<JobHandle> all(Scaled(10000, 500));
    for (JobHandle& job : all) {
        job = jobs.Schedule("Waits", [&] {
            const std::thread::id before = std::this_thread::get_id();
            const JobHandle self = jobs.CurrentJob();
            UseStack(16, [&] { jobs.Wait(unpumped); });
            EXPECT_EQ(std::this_thread::get_id(), before);
            EXPECT_EQ(jobs.CurrentJob(), self);
        });
    }
    AwaitParks(all.size());
    jobs.PumpMainThreadJobs();
    for (const JobHandle job : all) FinishWithoutHelp(job);
    Finish(unpumped);
}

TEST_P(Jobs, ForkJoinFinishesAndHardlyParks) {
    for (const bool newestFirst : {false, true}) {
        EXPECT_EQ(Fibonacci(jobs, Scaled(30, 20), newestFirst), Scaled(832040, 6765));
    }
    const JobSystemStatistics counts = jobs.GetStatistics();
    EXPECT_LE(counts.parkedWaits, GetParam() == 0 ? 0 : counts.submittedJobs / Scaled(200, 4));
}

TEST_P(Jobs, WaitsNestVeryDeep) {
    // With workers racing for each level, each may cost a stack.
    const int depth = GetParam() <= 1 ? Scaled(20000, 2500) : Scaled(10000, 300);
    std::vector<JobHandle> occupied;
    Latch gate;
    if (GetParam() == 1) occupied.push_back(OccupyWorker(gate));
    int reached = 0;
    Nest(jobs, depth, reached);
    EXPECT_EQ(reached, depth);
    gate.CountDown();
    Finish(occupied);
}

TEST_F(JobsTest, WaitsNestVeryDeepOnOneWorker) {
    Start(1);
    int reached = 0;
    FinishWithoutHelp(jobs.Schedule("Root", [&] { Nest(jobs, Scaled(20000, 2500), reached); }));
    EXPECT_EQ(reached, Scaled(20000, 2500));
}

TEST_P(AtEachCount, EveryJobStartsWithItsWholeStack) {
    Start(GetParam(), {.stackSize = 512 << 10});
    int reached = 0;
    Nest(jobs, 40, reached, 448);
    EXPECT_EQ(reached, 40);
}

TEST_P(Jobs, AJobRunInPlaceDoesNotRunItsDependentThere) {
    JobHandle c;
    Finish(jobs.Schedule("A", [&] {
        const JobHandle a = jobs.CurrentJob();
        const JobHandle b = jobs.Schedule("B", Nothing);
        c = jobs.ScheduleAfter({b}, "C", Nothing);
        jobs.Detach(jobs.ScheduleAfter({b}, "Waits", [this, a] {
            EXPECT_NE(jobs.TryWait(a), WaitResult::WouldDeadlock) << "it ran on top of A";
        }));
        Finish(b);
    }));
    Finish(c);
}

TEST_P(Jobs, CountersJoinOutsideEventsToAGraph) {
    std::array<int, 4> reads{};
    JobCounter counter(jobs, 1, "Reads");
    EXPECT_TRUE(counter.Add(3));
    EXPECT_FALSE(counter.Signal(5));
    const JobHandle dependent = jobs.ScheduleAfter({counter}, "Uses", [&] { EXPECT_THAT(reads, testing::Each(1)); });
    const JobHandle waiter = jobs.Schedule("Waits", [&] {
        jobs.Wait(counter);
        EXPECT_THAT(reads, testing::Each(1));
    });
    std::vector<std::thread> readers;
    readers.reserve(reads.size());
    for (int& read : reads) {
        readers.emplace_back([&] {
            read = 1;
            EXPECT_TRUE(counter.Signal());
        });
    }
    Finish({dependent, waiter});
    for (std::thread& reader : readers) reader.join();
    EXPECT_FALSE(counter.Signal());
    EXPECT_FALSE(counter.Add());
    EXPECT_EQ(jobs.GetStatistics().submittedJobs, 2U);
}

TEST_P(Jobs, ACounterOfZeroIsDoneAndADroppedOneCancels) {
    EXPECT_TRUE(jobs.IsComplete(JobCounter(jobs, 0)));
    EXPECT_FALSE(JobCounter(jobs, JobCounter::kMaximumCount + 1).IsValid());
    const JobHandle orphan = jobs.ScheduleAfter({JobCounter(jobs, 1)}, "Orphan", Nothing);
    EXPECT_EQ(Result(orphan), "cancelled");
}

// The thread that ends the last child holds the parent open until it has taken its next job.
TEST_P(Jobs, AParentsDestructorMayWaitForTheJobThatItsThreadTakesNext) {
    constexpr std::string_view kCases[] = {"job", "dependent of that job", "loop", "dependent of the child"};
    // A dependent is run directly only once its name is known to be tiny.
    for (size_t round = 0; round < 20 * std::size(kCases); ++round) {
        const std::string_view next = kCases[round % std::size(kCases)];
        SCOPED_TRACE(next);
        std::atomic<int> runs = 0;
        JobHandle awaited;
        std::shared_ptr<void> waits(nullptr, [&](void* /*none*/) { ScopedJob(jobs, awaited).Wait(); });
        const auto run = [&] { ++runs; };
        const auto parent = [&] {
            if (next == "loop") awaited = ParallelFor(jobs, 1, 1, "Next", [&](ParallelForRange /*all*/) { ++runs; });
            if (next.ends_with("job")) awaited = jobs.Schedule("Next", run);
            const JobHandle child = jobs.ScheduleChild(jobs.CurrentJob(), "Child", Nothing);
            if (next.starts_with("dependent")) {
                const JobHandle before = next.ends_with("job") ? awaited : child;
                awaited = jobs.ScheduleAfter({&before, 1}, "Dependent", run);
                if (before != child) jobs.Detach(before);
            }
            jobs.Detach(child);
        };
        Finish(jobs.Schedule("Parent", [&parent, waits = std::move(waits)] { parent(); }));
        EXPECT_EQ(runs, next == "dependent of that job" ? 2 : 1);
    }
}

}  // namespace
}  // namespace chika::jobs::test
