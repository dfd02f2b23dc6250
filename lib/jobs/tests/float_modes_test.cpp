#include "support.hpp"

#include <cfenv>

namespace chika::jobs::test {
namespace {

// Asks the arithmetic itself, since fegetround reads only one of x86's two units.
int RoundingInUse() {
    const volatile float tiny = 1e-20F;
    const int seen = 1 + tiny > 1 ? FE_UPWARD : 1 - tiny < 1 ? FE_DOWNWARD : FE_TONEAREST;
    EXPECT_EQ(seen, std::fegetround());
    return seen;
}

TEST_F(JobsTest, AFloatingPointModeSurvivesAWaitAndReachesNoOtherJob) {
    Start(0);
    JobCounter first(jobs, 1);
    JobCounter second(jobs, 1);
    const auto waitInMode = [&](int mode, JobCounter& signalled, JobCounter& awaited) {
        return jobs.Schedule("Rounds", [&, mode] {
            EXPECT_EQ(RoundingInUse(), FE_TONEAREST);
            std::fesetround(mode);
            signalled.Signal();
            jobs.Wait(awaited);
            EXPECT_EQ(RoundingInUse(), mode);
            std::fesetround(FE_TONEAREST);
        });
    };
    Finish({waitInMode(FE_DOWNWARD, first, second), waitInMode(FE_UPWARD, second, first)});
    EXPECT_EQ(RoundingInUse(), FE_TONEAREST);
}

TEST_F(JobsTest, AJobOnASpareStackStartsWithItsThreadsOwnMode) {
    Start(2, {.onWorkerStart = [](uint32_t) { std::fesetround(FE_UPWARD); }});
    for (const int mainMode : {FE_DOWNWARD, FE_TONEAREST}) {
        std::fesetround(mainMode);
        JobCounter all(jobs, 60);
        const auto check = [&] {
            EXPECT_EQ(RoundingInUse(), jobs.IsMainThread() ? mainMode : FE_UPWARD);
            all.Signal();
            jobs.Wait(all);
        };
        std::vector<JobHandle> handles(60);
        for (int i = 0; i < 60; ++i) handles[i] = jobs.Schedule("Checks", check, static_cast<JobTarget>(i % 3));
        Finish(handles);
    }
}

}  // namespace
}  // namespace chika::jobs::test
