#include "outside_thread.hpp"
#include "program.hpp"

#include <atomic>

namespace chika::jobs::test {

const char* OverloadAndShutDown(JobSystem& jobs, JobShutdownPolicy policy, uint32_t rounds) {
    const JobSystemStatistics before = jobs.GetStatistics();
    std::atomic<uint64_t> accepted = 0;
    std::atomic<uint64_t> ran = 0;
    const auto submit = [&] {
        for (uint32_t i = 0; i < rounds; ++i) {
            const JobHandle job = jobs.Schedule("Raced", [&] { ++ran; });
            if (i % 3 == 0) jobs.Cancel(job);
            jobs.Detach(job);
            const JobOptions options{.failurePolicy = JobFailurePolicy::RunAnyway, .detached = true};
            for (const JobHandle each : {job,
                                         jobs.ScheduleAfter(
                                             {job}, "After", [&] { ++ran; }, options),
                                         jobs.ScheduleChild(job, "Child", [&] { ++ran; }, options)}) {
                accepted += each.IsValid() ? 1 : 0;
            }
        }
    };
    OutsideThread first(submit);
    OutsideThread second(submit);
    submit();
    jobs.Shutdown(policy);
    first.Join();
    second.Join();
    const JobSystemStatistics after = jobs.GetStatistics();
    if (after.submittedJobs - before.submittedJobs != accepted) return "accepted jobs were miscounted";
    if (after.submittedJobs != after.completedJobs + after.failedJobs + after.cancelledJobs) return "a job was lost";
    // A parent that ran is cancelled by a cancelled child, so it may be counted either way.
    const uint64_t completed = after.completedJobs - before.completedJobs;
    if (ran < completed || ran > accepted) return "a job was lost or repeated";
    if (after.queuedJobs != 0) return "a job stayed queued";
    return nullptr;
}

}  // namespace chika::jobs::test
