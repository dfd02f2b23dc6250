#include "support.hpp"

#include <array>
#include <chika/jobs/fence.hpp>

namespace chika::jobs::test {
namespace {

struct FenceData {
    int value = 0;
};

void Increment(void* data) {
    ++static_cast<FenceData*>(data)->value;
}
void Triple(FenceData* data) {
    data->value *= 3;
}
void Break(void* /*data*/) {
    Throw{"broken"}();
}

// The second parameter is the capacity: with one slot nearly every job is refused, and must run in place.
class Fences : public JobsTest, public testing::WithParamInterface<std::tuple<uint32_t, uint32_t>> {
    void SetUp() override {
        Start(std::get<0>(GetParam()),
              {.jobCapacity = std::get<1>(GetParam()), .onPoolFull = [](std::string_view, uint32_t) {}});
        SetDefaultJobSystem(jobs);
    }
};
INSTANTIATE_TEST_SUITE_P(Workers, Fences, testing::Combine(testing::Values(0, 1, 2, 4, 16), testing::Values(1, 64)));

TEST_P(Fences, RunOneJobAndSyncABusyFenceFirst) {
    FenceData data;
    JobFence fence;
    EXPECT_TRUE(fence.IsDone());
    SyncFence(fence);
    ScheduleJob(fence, Increment, &data);
    ScheduleJob(fence, Triple, &data, JobPriority::High);
    SyncFence(fence);
    EXPECT_TRUE(fence.IsDone());
    EXPECT_EQ(data.value, 3);
}

TEST_P(Fences, RunAnArray) {
    FenceData array[100];
    JobFence fence;
    JobFence other;
    ScheduleJob(fence, Increment, array, 50);
    ScheduleJob(other, Increment, array + 50, size_t{50});
    ScheduleJob(other, Increment, array, 0);
    SyncFence(fence);
    SyncFence(other);
    for (const FenceData& data : array) EXPECT_EQ(data.value, 1);
}

TEST_P(Fences, RunAfterOneOrSeveralOthers) {
    std::array<FenceData, 3> data;
    JobFence dependencies[4];
    for (size_t i = 0; i < data.size(); ++i) ScheduleJob(dependencies[i], Increment, &data[i]);
    JobFence second;
    JobFence third;
    const auto sum = [&](FenceData* first) { first->value += data[1].value + data[2].value; };
    ScheduleJobMultipleDependencies(second, sum, data.data(), dependencies, 4);
    ScheduleJobDepends(third, Triple, data.data(), second);
    SyncFence(third);
    EXPECT_EQ(data[0].value, 9);
}

TEST_P(Fences, PassAnExceptionOnToSync) {
    FenceData data;
    JobFence first;
    JobFence second;
    ScheduleJob(first, Break, nullptr);
    ScheduleJobDepends(second, Increment, &data, first);
    EXPECT_EQ(TrySyncFence(second).Reason(), "broken");
#ifdef __cpp_exceptions
    EXPECT_THROW(SyncFence(first), std::runtime_error);
#else
    EXPECT_EQ(TrySyncFence(first), WaitResult::Failed);
#endif
    SyncFence(first);
    EXPECT_EQ(data.value, 0);
}

TEST_P(Fences, DetachWhenDestroyedAndAreDoneAfterShutdown) {
    std::array<FenceData, 2> data;
    JobFence outlives;
    {
        JobFence dropped;
        ScheduleJob(dropped, Increment, data.data());
    }
    ScheduleJob(outlives, Increment, &data[1]);
    jobs.Shutdown();
    EXPECT_TRUE(outlives.IsDone());
    ScheduleJobDepends(outlives, Triple, data.data(), outlives);
    EXPECT_EQ(data[0].value + data[1].value, 4);
}

TEST(DefaultSystem, IsForgottenWhenDestroyedAndThenJobsRunInPlace) {
    {
        JobSystem jobs;
        SetDefaultJobSystem(&jobs);
        EXPECT_EQ(GetDefaultJobSystem(), &jobs);
    }
    EXPECT_EQ(GetDefaultJobSystem(), nullptr);
    FenceData data;
    JobFence fence;
    ScheduleJob(fence, Increment, &data);
    EXPECT_EQ(data.value, 1);
}

}  // namespace
}  // namespace chika::jobs::test
