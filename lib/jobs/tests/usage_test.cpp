// Ways of calling that engine code is written in, spelt out as it spells them.
#include "support.hpp"

#include <chika/jobs/fence.hpp>

#include <memory>
#include <numeric>
#include <span>

namespace chika::jobs::test {
namespace {

TEST_P(Jobs, UsageWaitThenReleaseWithSharedData) {
    const auto request = std::make_shared<int>(0);
    JobHandle handle = jobs.Schedule("Gameplay.Update", [request] { ++*request; });
    jobs.Wait(handle);
    EXPECT_TRUE(jobs.Release(handle));
    EXPECT_EQ(*request, 1);
}

#ifdef __cpp_exceptions
TEST_P(Jobs, UsageCatchAroundWait) {
    JobHandle handle = jobs.Schedule("Failing.Job", [] { throw std::runtime_error("load failed"); });
    EXPECT_THAT([&] { jobs.Wait(handle); }, testing::ThrowsMessage<std::runtime_error>(testing::StrEq("load failed")));
    EXPECT_TRUE(jobs.Release(handle));
}
#endif

TEST_P(Jobs, UsageASpanOfOnePrerequisite) {
    std::string order;
    JobHandle load = jobs.Schedule("Asset.Load", [&] { order += 'L'; });
    JobHandle parse = jobs.ScheduleAfter(std::span(&load, 1), "Asset.Parse", [&] { order += 'P'; });
    JobHandle consume =
        jobs.ScheduleAfter(std::span(&parse, 1), "Consume", [&] { order += 'C'; }, JobFailurePolicy::Propagate);
    jobs.Wait(consume);
    for (const JobHandle handle : {load, parse, consume}) EXPECT_TRUE(jobs.Release(handle));
    EXPECT_EQ(order, "LPC");
}

TEST_P(Jobs, UsageAParentWaitsForItsOwnChild) {
    int steps = 0;
    Finish(jobs.Schedule("Parent", [&] {
        Finish(jobs.ScheduleChild(jobs.CurrentJob(), "Child", [&] { steps = 1; }));
        steps *= 2;
    }));
    EXPECT_EQ(steps, 2);
}

TEST_P(Jobs, UsageFireAndForget) {
    bool flushed = false;
    JobHandle handle = jobs.Schedule("Telemetry.Flush", [&] { flushed = true; });
    if (handle.IsValid()) jobs.Detach(handle);
    jobs.Shutdown(JobShutdownPolicy::Drain);
    EXPECT_TRUE(flushed);
}

TEST_P(Jobs, UsagePublishOnTheMainThreadByPumpOrByWait) {
    std::vector<std::thread::id> publishers;
    const auto publish = [&] { publishers.push_back(std::this_thread::get_id()); };
    jobs.Detach(jobs.Schedule("Publish.MainThread", publish, JobTarget::MainThread));
    EXPECT_EQ(jobs.PumpMainThreadJobs(), 1U);
    Finish(jobs.Schedule("Publish.MainThread", publish, JobTarget::MainThread));
    EXPECT_EQ(publishers, std::vector(2, std::this_thread::get_id()));
}

TEST_P(Jobs, UsageAnOutputForEachChunk) {
    std::vector<uint32_t> expected(1000);
    std::iota(expected.begin(), expected.end(), 0U);
    std::vector<std::vector<uint32_t>> chunkOutputs(ChunkCount(1000, 128));
    Finish(ParallelFor(jobs, 1000, 128, "Build", [&](ParallelForRange range) {
        auto& output = chunkOutputs[range.chunkIndex];
        for (uint32_t i = range.begin; i < range.end; ++i) output.push_back(i);
    }));
    EXPECT_EQ(MergeChunks(std::move(chunkOutputs)), expected);
}

TEST_P(Jobs, UsageFencesWithAJobFuncAndUntypedData) {
    SetDefaultJobSystem(jobs);
    JobFunc* const addOne = [](void* userData) { ++*static_cast<int*>(userData); };
    int jobDataArray[3] = {0, 10, 20};
    void* jobData = &jobDataArray[0];

    JobFence dependencyFences[2];
    ScheduleJob(dependencyFences[0], addOne, jobDataArray, 3);
    ScheduleJobDepends(dependencyFences[1], addOne, jobData, dependencyFences[0]);
    JobFence jobFence;
    ScheduleJobMultipleDependencies(jobFence, addOne, jobData, dependencyFences, 2);
    ScheduleJob(jobFence, addOne, jobData);
    SyncFence(jobFence);
    EXPECT_THAT(jobDataArray, testing::ElementsAre(4, 11, 21));
}

}  // namespace
}  // namespace chika::jobs::test
