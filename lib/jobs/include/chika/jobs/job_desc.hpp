#pragma once

#include <chika/jobs/small_job_function.hpp>

#include <cstdint>

namespace chika::jobs {

enum class JobTarget {
    AnyWorker,   // a worker, or the main thread while it waits
    MainThread,  // the main thread, in Wait, PumpMainThreadJobs or Shutdown
    WorkerOnly,  // never the main thread, unless there are no workers
};

enum class JobPriority { High, Normal, Low };

// The priority of the job's parent, else of the job that schedules it, else Normal.
constexpr JobPriority kInheritPriority = static_cast<JobPriority>(3);

// What becomes of a job when one of its prerequisites fails or is cancelled.
enum class JobFailurePolicy {
    Cancel,     // it is cancelled
    Propagate,  // it ends the same way, with the same exception
    RunAnyway,  // it runs
};

struct JobOptions {
    JobTarget target = JobTarget::AnyWorker;
    JobFailurePolicy failurePolicy = JobFailurePolicy::Cancel;
    JobPriority priority = kInheritPriority;
    // The same as calling Detach at once, but cheaper. The handle then only tells whether the job was accepted.
    bool detached = false;
};

struct JobDesc {
    SmallJobFunction function{};
    uint32_t nameId = 0;
    JobTarget target = JobTarget::AnyWorker;
    JobFailurePolicy failurePolicy = JobFailurePolicy::Cancel;
    JobPriority priority = kInheritPriority;
};

}  // namespace chika::jobs
