#include "support.hpp"

#include <bit>
#include <numeric>

namespace chika::jobs::test {
namespace {

TEST_P(Jobs, ALoopCoversEachIndexOnceInFixedChunks) {
    for (const uint32_t grain : {0U, 1U, 7U, 128U}) {
        const uint32_t size = std::max(grain, 1U);
        for (const uint32_t count : {0U, 1U, size - 1, size, size + 1, 5000U}) {
            std::vector<int> visits(count);
            const uint64_t before = jobs.GetStatistics().executedChunks;
            Finish(ParallelFor(jobs, count, grain, "Loop", [&](ParallelForRange range) {
                EXPECT_EQ(range.begin, range.chunkIndex * size);
                EXPECT_EQ(range.end, std::min(count, range.begin + size));
                for (uint32_t i = range.begin; i < range.end; ++i) ++visits[i];
            }));
            EXPECT_THAT(visits, testing::Each(1));
            EXPECT_EQ(ChunkCount(count, grain), (count + size - 1) / size);
            EXPECT_EQ(jobs.GetStatistics().executedChunks - before, ChunkCount(count, grain));
        }
    }
}

TEST_P(Jobs, ALoopReachesTheLargestCount) {
    for (const uint32_t grain : {1U << 22, 3'000'000'000U, UINT32_MAX}) {
        std::vector<ParallelForRange> ranges(ChunkCount(UINT32_MAX, grain));
        Finish(ParallelFor(jobs, UINT32_MAX, grain, "Huge",
                           [&](ParallelForRange range) { ranges[range.chunkIndex] = range; }));
        uint32_t next = 0;
        for (const ParallelForRange& range : ranges) EXPECT_EQ(range.begin, std::exchange(next, range.end));
        EXPECT_EQ(next, UINT32_MAX);
    }
    EXPECT_EQ(Result(ParallelFor(jobs, UINT32_MAX, 1, "Throws", [](ParallelForRange) { Throw{"early"}(); })), "early");
}

TEST_P(Jobs, FloatSumsMatchTheSerialOneBitForBit) {
    const auto sumOf = [](ParallelForRange range) {
        float sum = 0;
        for (uint32_t i = range.begin; i < range.end; ++i) sum += 1.0F / static_cast<float>(i + 1);
        return sum;
    };
    float serial = 0;
    for (uint32_t begin = 0; begin < 100'000; begin += 100) serial += sumOf({begin, begin + 100, 0});
    const float parallel = ParallelReduce(jobs, 100'000, 100, "Sum", 0.0F, sumOf, std::plus());
    EXPECT_EQ(std::bit_cast<uint32_t>(parallel), std::bit_cast<uint32_t>(serial));
}

TEST_P(Jobs, ChunkOutputsMergeInOrderEvenIfTheLoopIsRefused) {
    std::vector<uint32_t> expected(1000);
    std::iota(expected.begin(), expected.end(), 0);
    const auto produce = [](ParallelForRange range, std::vector<uint32_t>& output) {
        for (uint32_t i = range.begin; i < range.end; ++i) output.push_back(i);
    };
    EXPECT_EQ(ParallelCollect<uint32_t>(jobs, 1000, 7, "Collect", produce), expected);
    jobs.Shutdown();
    EXPECT_EQ(ParallelCollect<uint32_t>(jobs, 1000, 7, "Collect", produce), expected);
}

TEST_P(AtEachCount, ALoopTakesOneSlotAndARefusedOneRunsNothing) {
    Start(GetParam(), {.jobCapacity = 1, .onPoolFull = [](std::string_view, uint32_t) {}});
    std::atomic<int> chunks = 0;
    const auto count = [&](ParallelForRange) { ++chunks; };
    const JobHandle loop = ParallelFor(jobs, 10'000, 1, "Fits", count);
    EXPECT_FALSE(ParallelFor(jobs, 10'000, 1, "Refused", count).IsValid());
    Finish(loop);
    EXPECT_EQ(chunks, 10'000);
    EXPECT_EQ(jobs.GetStatistics().completedJobs, 1U);
}

TEST_F(JobsTest, AsManyLoopsFitAsJobs) {
    constexpr uint32_t kLoops = Scaled(1'100'000, 1000);
    Start(0, {.jobCapacity = kLoops});
    for (uint32_t i = 0; i < kLoops; ++i) {
        ASSERT_TRUE(ParallelFor(jobs, 1, 1, "Loop", [](ParallelForRange) {}, {.detached = true}).IsValid());
    }
}

TEST_P(Jobs, ALoopReturnsAtOnceAndObeysPrerequisitesAndTargets) {
    JobCounter gate(jobs, 1);
    int chunks = 0;
    const auto onMain = [&](ParallelForRange) { chunks += jobs.IsMainThread() ? 1 : 100; };
    const JobHandle loop = ParallelFor(jobs, {gate}, 10, 1, "Loop", onMain, {JobTarget::MainThread});
    const JobHandle failed = jobs.Schedule("Fails", Throw{"broken"});
    const JobHandle skipped =
        ParallelFor(jobs, {failed}, 10, 1, "Skipped", onMain, {.failurePolicy = JobFailurePolicy::Propagate});
    EXPECT_EQ(Result(skipped), "broken");
    EXPECT_EQ(Result(failed), "broken");
    EXPECT_EQ(chunks, 0);
    gate.Signal();
    Finish(loop);
    EXPECT_EQ(chunks, 10);
}

TEST_F(JobsTest, ALoopFailsOnlyOnceItsRunningChunksHaveEnded) {
    Start(3);
    Latch together(3);
    Latch gate;
    bool lastEnded = false;
    const JobHandle loop = ParallelFor(jobs, 3, 1, "Loop", [&](ParallelForRange range) {
        together.ArriveAndWait();
        if (range.chunkIndex != 2) return Throw{"chunk"}();
        gate.Wait();
        lastEnded = true;
    });
    together.Wait();
    SpinUntil([&] { return jobs.GetStatistics().sleepingWorkers == 2; });
    EXPECT_FALSE(jobs.IsComplete(loop));
    gate.CountDown();
    EXPECT_EQ(Result(loop), "chunk");
    EXPECT_TRUE(lastEnded);
}

TEST_P(Jobs, ChunksCanWaitForEachOther) {
    JobCounter all(jobs, 200);
    Finish(ParallelFor(jobs, 200, 1, "Barrier", [&](ParallelForRange) {
        all.Signal();
        jobs.Wait(all);
    }));
    EXPECT_EQ(jobs.GetStatistics().executedChunks, 200U);
}

// Chunks this small are claimed in batches.
TEST_P(Jobs, ATinyChunkCanWaitForTheNextOne) {
    constexpr uint32_t kChunks = 20'000;
    constexpr uint32_t kEvery = 1001;
    std::vector<JobCounter> signals;
    for (uint32_t i = 0; i < kChunks; i += kEvery) signals.emplace_back(jobs, 1);
    std::vector<int> runs(kChunks);
    Finish(ParallelFor(jobs, kChunks, 1, "Tiny", [&](ParallelForRange range) {
        ++runs[range.begin];
        if (range.begin % kEvery == 500) jobs.Wait(signals[range.begin / kEvery]);
        if (range.begin % kEvery == 501) signals[range.begin / kEvery].Signal();
    }));
    EXPECT_THAT(runs, testing::Each(1));
}

TEST_P(Jobs, LoopsNest) {
    const auto inner = [&](ParallelForRange) {
        return ParallelReduce(
            jobs, 100, 3, "Inner", 0U, [](ParallelForRange range) { return range.end - range.begin; }, std::plus());
    };
    EXPECT_EQ(ParallelReduce(jobs, 200, 1, "Outer", 0U, inner, std::plus()), 20'000U);
}

}  // namespace
}  // namespace chika::jobs::test
