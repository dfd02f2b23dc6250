// Costs that once grew with the square of the work, counted in steps.
#include "support.hpp"

namespace chika::jobs::test {
namespace {

TEST_F(JobsTest, AnIsolatedWaitDoesNotLookAtEveryUnrelatedJob) {
    constexpr uint64_t kJobs = 1000;
    for (const JobPriority priority : {JobPriority::High, JobPriority::Normal, JobPriority::Low}) {
        Start(0);
        JobCounter done(jobs, kJobs);
        const auto asset = [&] {
            const JobHandle read = jobs.Schedule("Read", Nothing);
            const JobHandle parse = jobs.ScheduleAfter({read}, "Parse", Nothing);
            jobs.WaitIsolated(parse);
            Finish({parse, read});
            done.Signal();
        };
        for (uint64_t i = 0; i < kJobs; ++i) Spawn(asset, {.priority = priority});
        jobs.Wait(done);
        EXPECT_LT(detail::ScopedContext(jobs)->GetRuntime().Sum(detail::Count::EntriesLookedAt), 20 * kJobs);
        jobs.Shutdown();
    }
}

TEST_F(JobsTest, ALongLineOfChildrenDoesNotWalkItsAncestorsAtEveryLevel) {
    constexpr uint64_t kDepth = 3000;
    Start(0);
    JobHandle root;
    uint64_t depth = 0;
    const std::function<void()> level = [&] {
        if (++depth == 1) {
            Finish(jobs.Schedule("Unrelated", [&] { jobs.Cancel(jobs.CurrentJob()); }));
        }
        if (depth == kDepth / 2) jobs.Cancel(root);
        EXPECT_EQ(jobs.IsCancellationRequested(), depth >= kDepth / 2);
        // A job with a child might be an ancestor, so the wait has to look for a cycle.
        Finish(jobs.Schedule("Parent", [&] { jobs.Detach(jobs.ScheduleChild(jobs.CurrentJob(), "Child", Nothing)); }));
        if (depth < kDepth) {
            jobs.Detach(jobs.ScheduleChild(jobs.CurrentJob(), "Level", std::cref(level)));
        } else {
            EXPECT_EQ(jobs.TryWait(root), WaitResult::WouldDeadlock);
        }
    };
    const uint64_t before = detail::Ancestry::StepsTaken();
    root = jobs.Schedule("Root", std::cref(level));
    Finish(root);
    EXPECT_LT(detail::Ancestry::StepsTaken() - before, 100 * kDepth);
}

}  // namespace
}  // namespace chika::jobs::test
