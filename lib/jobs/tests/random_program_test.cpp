#include "stress/program.hpp"
#include "support.hpp"

#include <rapidcheck.h>

namespace chika::jobs::test {
namespace {

// RapidCheck makes every choice, so it can shrink a failing program.
void CheckRandomPrograms(uint32_t workers, bool crossWaits) {
    const auto property = [&] {
        const auto pick = [](uint32_t n) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0U, n)); };
        const Program program = MakeProgram(pick, 12, crossWaits);
        JobSystem jobs;
        jobs.Initialize({.workerCount = workers, .jobCapacity = SlotsNeeded(program), .stackSize = 128 << 10});
        RC_ASSERT(RunAndCompare(jobs, program) == std::string());
        jobs.Shutdown();
        const JobSystemStatistics counts = jobs.GetStatistics();
        RC_ASSERT(counts.submittedJobs == counts.completedJobs + counts.failedJobs + counts.cancelledJobs);
    };
    rc::detail::TestParams parameters;
    parameters.seed = 1 + workers;
    parameters.maxSuccess = Scaled(100, 20);
    const auto result = rc::detail::checkTestable(property, rc::detail::TestMetadata{}, parameters);
    std::ostringstream message;
    rc::detail::printResultMessage(result, message);
    EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << message.str();
}

TEST_P(AtEachCount, RandomProgramsThatWaitForTheirOwnSpawnsMatchTheModel) {
    CheckRandomPrograms(GetParam(), false);
}

TEST_P(AtEachCount, RandomProgramsThatWaitForEarlierAndLaterJobsMatchTheModel) {
    CheckRandomPrograms(GetParam(), true);
}

}  // namespace
}  // namespace chika::jobs::test
