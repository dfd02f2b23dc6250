#include "support.hpp"

#include <chika/profiler.hpp>

#include <array>
#include <bit>

namespace chika::jobs::test {
namespace {

long InvokedFibonacci(JobSystem& jobs, int n) {
    if (n < 2) return n;
    long a = 0;
    long b = 0;
    ParallelInvoke(jobs, "Fib", [&] { a = InvokedFibonacci(jobs, n - 1); }, [&] { b = InvokedFibonacci(jobs, n - 2); });
    return a + b;
}

TEST_P(Jobs, ParallelInvokeTakesAnyNumberOfCallablesOfAnySize) {
    std::array<int, 100> large{};
    large[99] = 1;
    std::array<int, 3> ran{};
    ParallelInvoke(jobs, "None");
    ParallelInvoke(jobs, "Function", Nothing, Nothing);
    ParallelInvoke(
        jobs, "Three", [&ran, large] { ran[0] = large[99]; },
        [&ran, own = std::make_unique<int>(1)]() mutable { ran[1] = *own; }, [&] { return ran[2] = 1; });
    EXPECT_THAT(ran, testing::Each(1));
    EXPECT_EQ(InvokedFibonacci(jobs, 20), 6765);
}

// Every leaf blocks its thread until all have started, so a part that only its owner could reach would hang it.
TEST_F(JobsTest, NoPartWaitsForTheThreadThatOfferedIt) {
    constexpr int kLeaves = 40;  // more than a thread can have on offer
    Start(kLeaves - 1);
    AwaitSleep();
    Latch all(kLeaves);
    const std::function<void(int)> descend = [&](int leaves) {
        if (leaves == 1) return all.ArriveAndWait();
        ParallelInvoke(jobs, "Level", [&] { descend(leaves - 1); }, [&] { all.ArriveAndWait(); });
    };
    descend(kLeaves);
    EXPECT_GE(jobs.GetStatistics().completedJobs, kLeaves - 1U);
}

TEST_P(Jobs, APartMayWaitForALaterOne) {
    JobCounter second(jobs, 2);
    const auto first = [&] { ParallelInvoke(jobs, "Inner", [&] { jobs.Wait(second); }, [&] { second.Signal(); }); };
    EXPECT_EQ(TryParallelInvoke(jobs, "Outer", first, [&] { second.Signal(); }), WaitResult::Completed);
}

TEST_P(Jobs, EveryPartRunsAlthoughOneFailsAndTheCallersJobDoesNot) {
    std::atomic<int> ran = 0;
    const auto count = [&] { ++ran; };
    const auto inner = [&] {
        EXPECT_EQ(TryParallelInvoke(jobs, "Pair", Throw{"first"}, count), WaitResult::Failed);
        EXPECT_EQ(TryParallelInvoke(jobs, "Pair", count, Throw{"second"}), WaitResult::Failed);
        EXPECT_THROW_IF_ABLE(ParallelInvoke(jobs, "Pair", Nothing, Throw{"thrown"}), std::runtime_error);
    };
    Finish(jobs.Schedule("Caller", [&] {
        const JobHandle self = jobs.CurrentJob();
        ParallelInvoke(jobs, "Outer", inner, [&] { EXPECT_EQ(jobs.CurrentJob(), self); });
    }));
    EXPECT_EQ(ran, 2);
}

TEST_P(AtEachCount, ACallThatBlocksNeedsNoSlotAndNoSystem) {
    EXPECT_EQ(InvokedFibonacci(jobs, 10), 55);
    EXPECT_EQ(TryParallelForAndWait(jobs, 3, "Fails", [&](ParallelForRange) { jobs.FailCurrentJob("no"); }),
              WaitResult::Failed);
    Start(GetParam(), {.jobCapacity = 1, .onPoolFull = [](std::string_view, uint32_t) {}});
    Finish(jobs.Schedule("Caller", [&] { EXPECT_EQ(InvokedFibonacci(jobs, 15), 610); }));
}

TEST_P(AtEachCount, ParallelInvokeGoesDeeperThanOneStack) {
    Start(GetParam(), {.stackSize = 32 << 10});
    int deepest = 0;
    const std::function<void(int)> descend = [&](int depth) {
        deepest = depth;
        if (depth < 3000) ParallelInvoke(jobs, "Deep", Nothing, [&] { descend(depth + 1); });
    };
    descend(0);
    EXPECT_EQ(deepest, 3000);
}

TEST_P(Jobs, AutomaticRangesCoverEachItemOnceWhateverTheyCostBefore) {
    for (const uint32_t count : {0, 1, 2, 3, 1000, 1, 100'000, 7, 4097, 2, 5}) {
        std::vector<char> runs(count);
        const auto body = [&](ParallelForRange range) {
            EXPECT_LT(range.begin, range.end);
            for (uint32_t i = range.begin; i < range.end; ++i) ++runs.at(i);
        };
        for (int repeat = 0; repeat < 3; ++repeat) ParallelForAndWait(jobs, count, "Waits", body);
        Finish(ParallelFor(jobs, count, kAutoGrain, "Returns", body));
        EXPECT_EQ(std::count(runs.begin(), runs.end(), 4), count);
    }
    static_assert(!std::is_convertible_v<AutoGrain, ItemCount>);
}

// Each heavy item takes a while. Those in the second half also wait until a second thread has joined in.
TEST_F(JobsTest, ALoopThatWasCheapIsSharedOutFromWhereItTurnsHeavy) {
    Start(3);
    const auto rebuild = [&](bool blocks, uint32_t firstHeavy) {
        std::atomic<uint32_t> threads = 0;
        const auto body = [&](ParallelForRange range) {
            for (uint32_t item = std::max(range.begin, firstHeavy); item < range.end; ++item) {
                threads |= 1U << jobs.ThreadIndex();
                const auto until = std::chrono::steady_clock::now() + std::chrono::microseconds(50);
                SpinUntil([&] { return std::chrono::steady_clock::now() > until; });
                if (item >= firstHeavy + 10) SpinUntil([&] { return std::popcount(threads.load()) > 1; });
            }
        };
        blocks ? ParallelForAndWait(jobs, 64, "Rebuild", body)
               : Finish(ParallelFor(jobs, 64, kAutoGrain, "Rebuild", body));
        return std::popcount(threads.load());
    };
    for (const bool blocks : {true, false}) {
        for (const uint32_t firstHeavy : {0, 2, 30}) {
            for (int frame = 0; frame < 50; ++frame) rebuild(blocks, 64);
            EXPECT_GT(rebuild(blocks, firstHeavy), 1);
        }
    }
}

TEST_F(JobsTest, AHighJobGetsInBetweenTheRangesOfALoopThatBlocks) {
    Start(0);
    std::string order;
    ParallelForAndWait(jobs, 3, "Loop", [&](ParallelForRange range) {
        order += 'r';
        if (range.begin == 0) Spawn([&] { order += 'H'; }, {.priority = JobPriority::High});
    });
    EXPECT_EQ(order, "rHrr");
}

TEST_P(Jobs, ACountThatDoesNotFitIsRefusedAndANegativeOneIsNone) {
    const auto never = [](ParallelForRange) { ADD_FAILURE(); };
    const auto size = [](ParallelForRange range) { return uint64_t{range.end} - range.begin; };
    const auto covered = [&](auto count, auto grain) {
        return TryParallelReduce(jobs, count, grain, "Count", uint64_t{0}, size, std::plus());
    };
    enum Small { kTen = 10 };
    EXPECT_EQ(*covered(uint64_t{UINT32_MAX}, uint64_t{1} << 32), UINT32_MAX);
    EXPECT_EQ(*covered(kTen, 2.0), 10U);
    EXPECT_EQ(*covered(-1, 1), 0U);
    EXPECT_THAT(covered(uint64_t{1} << 32, 1).Reason(), testing::HasSubstr("2^32"));
    EXPECT_EQ(TryParallelForAndWait(jobs, 5'000'000'000, "Wide", never), WaitResult::Failed);
    EXPECT_THROW_IF_ABLE(static_cast<void>(ParallelFor(jobs, 5'000'000'000, 1, "Wide", never)), JobUsageError);
    Finish(ParallelFor(jobs, -1, kAutoGrain, "None", never));

    EXPECT_FALSE(JobCounter(jobs, (uint64_t{1} << 32) + 1).IsValid());
    JobCounter counter(jobs, 1);
    EXPECT_FALSE(counter.Signal((uint64_t{1} << 32) + 1));
    EXPECT_FALSE(counter.Add(-1));
}

}  // namespace
}  // namespace chika::jobs::test
