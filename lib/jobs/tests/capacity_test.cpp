// No work is lost in silence, whatever happens to the pool.
#include "support.hpp"

#include <chika/jobs/job_graph.hpp>
#include <chika/jobs/task.hpp>

namespace chika::jobs::test {
namespace {

constexpr JobOptions kDetached{.detached = true};

Task<int> One() {
    co_return 1;
}

Task<size_t> CountParts(size_t count) {
    std::vector<Task<int>> tasks;
    while (tasks.size() < count) tasks.push_back(One());
    const std::vector<int> values = co_await WhenAll(std::move(tasks));
    co_return static_cast<size_t>(std::ranges::count(values, 1));
}

TEST_P(AtEachCount, AWhenAllMayHaveMorePartsThanTheCapacity) {
    for (const uint32_t capacity : {4, 1024}) {
        Start(GetParam(), {.jobCapacity = capacity});
        EXPECT_EQ(SyncWait(jobs, CountParts(20'000)), 20'000U);
        jobs.Shutdown();
    }
}

TEST_F(JobsTest, TheCapacityCountsHandlesAndNotDetachedJobs) {
    constexpr uint32_t kCapacity = 2000;
    std::string commonest;
    Start(0, {.jobCapacity = kCapacity, .onPoolFull = [&](std::string_view name, uint32_t) { commonest = name; }});
    for (int i = 0; i < 10'000; ++i) Spawn(Nothing);
    std::vector<JobHandle> held;
    for (JobHandle job; (job = jobs.Schedule("Leaked", Nothing)).IsValid();) held.push_back(job);
    EXPECT_GE(held.size(), kCapacity);
    EXPECT_LT(held.size(), 5 * kCapacity);
    EXPECT_EQ(commonest, "Leaked");
    Spawn(Nothing);
    for (const JobHandle job : held) jobs.Detach(job);
    for (uint32_t i = 0; i < 5 * kCapacity; ++i) EXPECT_TRUE(jobs.Detach(jobs.Schedule("Again", Nothing)));
}

TEST_F(JobsTest, TheHandlerHearsOfEachDetachedJobThatIsRefused) {
    std::vector<std::string> heard;
    const auto handler = [&](std::string_view name, std::string_view reason) {
        EXPECT_THAT(std::string(reason), testing::HasSubstr("refused"));
        heard.emplace_back(name);
    };
    Start(0, {.jobCapacity = 1024, .onUnhandledReason = handler, .onPoolFull = [](std::string_view, uint32_t) {}},
          {.mostExtraSlots = 64});
    const JobHandle stale = jobs.Schedule("Stale", Nothing);
    Finish(stale);
    static_cast<void>(jobs.ScheduleAfter({stale}, "After", Nothing, kDetached));
    static_cast<void>(jobs.ScheduleChild(stale, "Orphan", Nothing, kDetached));
    while (jobs.Schedule("Plain", Nothing, kDetached).IsValid()) {
    }
    static_cast<void>(ParallelFor(jobs, 4, 1, "Loop", [](ParallelForRange) {}, kDetached));
    JobGraph graph;
    static_cast<void>(graph.Run(jobs, {}, "Run", kDetached));
    static_cast<void>(jobs.Schedule("With a handle", Nothing));
    EXPECT_THAT(heard, testing::ElementsAre("After", "Orphan", "Plain", "Loop", "Run"));
    jobs.Shutdown();

    testing::internal::CaptureStderr();
    static_cast<void>(jobs.Schedule("Late", Nothing, kDetached));
    EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::HasSubstr("\"Late\" will not run"));
}

}  // namespace
}  // namespace chika::jobs::test
