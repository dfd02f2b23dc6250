#include "counting_allocator.hpp"
#include "support.hpp"

#include <chika/jobs.h>

namespace chika::jobs::test {
namespace {

class FromC : public testing::TestWithParam<uint32_t> {
protected:
    ~FromC() override { chika_destroy(jobs); }

    ChikaJob Schedule(std::function<void()> work, ChikaOptions options = {}) {
        const auto run = [](void* data) { (*static_cast<std::function<void()>*>(data))(); };
        return chika_schedule_with(jobs, "Job", run, &m_work.at(m_used++).emplace(std::move(work)), &options);
    }

    ChikaResult Finish(ChikaJob job) {
        const ChikaResult result = chika_wait(jobs, job);
        EXPECT_TRUE(chika_release(jobs, job));
        return result;
    }

    ChikaJobs* jobs = chika_create(GetParam());

private:
    std::array<std::optional<std::function<void()>>, 8> m_work;
    std::atomic<size_t> m_used = 0;
};
INSTANTIATE_TEST_SUITE_P(Workers, FromC, testing::Values(0, 2), testing::PrintToStringParamName());

TEST_P(FromC, CountersChildrenTargetsAndLoopsWork) {
    std::atomic<uint32_t> sum = 0;
    const ChikaJob gate = chika_counter(jobs, "Gate", 1);
    ChikaOptions options{};
    options.after = &gate;
    options.afterCount = 1;
    options.target = CHIKA_MAIN_THREAD;
    options.priority = CHIKA_LOW;
    const auto addOne = [](void* data) { ++*static_cast<std::atomic<uint32_t>*>(data); };
    const ChikaJob parent = Schedule(
        [&] {
            EXPECT_EQ(chika_thread_index(jobs), 0U);
            EXPECT_TRUE(chika_detach(jobs, chika_schedule_child(jobs, chika_current_job(jobs), "Child", addOne, &sum)));
        },
        options);
    EXPECT_FALSE(chika_signal(jobs, parent, 1));
    EXPECT_TRUE(chika_add(jobs, gate, 1) && chika_signal(jobs, gate, 2));
    EXPECT_EQ(Finish(parent), CHIKA_COMPLETED);
    EXPECT_EQ(Finish(gate), CHIKA_COMPLETED);

    const auto addItems = [](void* data, uint32_t begin, uint32_t end, uint32_t thread) {
        EXPECT_LE(thread, 2U);
        *static_cast<std::atomic<uint32_t>*>(data) += end - begin;
    };
    for (const uint32_t grain : {CHIKA_AUTO_GRAIN, 7U}) {
        EXPECT_EQ(Finish(chika_parallel_for(jobs, nullptr, 1000, grain, addItems, &sum)), CHIKA_COMPLETED);
    }
    EXPECT_EQ(sum, 2001U);
    EXPECT_EQ(chika_statistics(jobs).completedJobs, 4U);
}

TEST_P(FromC, AGrainOfZeroMeansOneAsInCpp) {
    const auto check = [](void* /*data*/, uint32_t begin, uint32_t end, uint32_t /*thread*/) {
        EXPECT_EQ(end, begin + 1);
    };
    EXPECT_EQ(Finish(chika_parallel_for(jobs, "Loop", 1000, 0, check, nullptr)), CHIKA_COMPLETED);
    EXPECT_EQ(chika_statistics(jobs).executedChunks, 1000U);
}

TEST_P(FromC, AStructIsReadAndWrittenOnlyAsFarAsItsSize) {
    ChikaOptions shorter = CHIKA_DEFAULT_OPTIONS;
    shorter.size = offsetof(ChikaOptions, detached);
    shorter.detached = true;
    EXPECT_EQ(Finish(Schedule(Nothing, shorter)), CHIKA_COMPLETED);

    ChikaStatistics known{};
    known.completedJobs = 99;
    chika_read_statistics(jobs, &known, offsetof(ChikaStatistics, completedJobs));
    EXPECT_EQ(known.submittedJobs, 1U);
    EXPECT_EQ(known.completedJobs, 99U);

    struct {
        ChikaStatistics known;
        uint64_t later = 99;
    } longer{};
    chika_read_statistics(jobs, &longer.known, sizeof longer);
    EXPECT_EQ(longer.known.size, sizeof longer);
    EXPECT_EQ(longer.later, 0U);
}

TEST_P(FromC, FailuresAreResults) {
    const ChikaJob failed = Schedule([&] {
        EXPECT_EQ(chika_wait(jobs, chika_current_job(jobs)), CHIKA_WOULD_DEADLOCK);
        EXPECT_FALSE(chika_shutdown(jobs, false));
        chika_fail_current_job(jobs, "no disk");
    });
    EXPECT_EQ(Finish(chika_schedule(jobs, "After", nullptr, nullptr, &failed, 1)), CHIKA_CANCELLED);
    char text[4];
    EXPECT_EQ(chika_failure_reason(jobs, failed, text, sizeof text), 7U);
    EXPECT_STREQ(text, "no ");
    EXPECT_EQ(Finish(failed), CHIKA_FAILED);
    EXPECT_EQ(chika_wait(jobs, failed), CHIKA_STALE);
    EXPECT_FALSE(chika_is_valid(chika_schedule_child(jobs, ChikaJob{}, "Orphan", nullptr, nullptr)));
    EXPECT_FALSE(chika_is_valid(chika_schedule(nullptr, "NoSystem", nullptr, nullptr, nullptr, 0)));
#ifdef __cpp_exceptions
    EXPECT_EQ(Finish(Schedule(Throw{"thrown"})), CHIKA_FAILED);
#endif
}

TEST(FromCWithSettings, ABadSettingOrARefusalGivesNull) {
    CountingAllocator allocator;
    testing::internal::CaptureStderr();
    ChikaSettings settings = chika_default_settings();
    settings.jobCapacity = 0;
    EXPECT_EQ(chika_create_with(&settings), nullptr);
    allocator.firstRefused = 0;
    EXPECT_EQ(chika_create(1), nullptr);
    EXPECT_THAT(testing::internal::GetCapturedStderr(),
                testing::AllOf(testing::HasSubstr("jobCapacity"), testing::HasSubstr("memory")));
}

}  // namespace
}  // namespace chika::jobs::test
