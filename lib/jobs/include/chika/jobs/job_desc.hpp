#pragma once

#include <chika/jobs/small_job_function.hpp>

#include <cstdint>

namespace chika::jobs {

enum class JobTarget : uint8_t {
    AnyWorker,   // a worker, or the main thread while it waits
    MainThread,  // the main thread, in Wait, PumpMainThreadJobs or Shutdown
    WorkerOnly,  // never the main thread, unless there are no workers
    Background,  // an extra thread, which gets a core only if the frame leaves one. It may block, or run for long
};

enum class JobPriority : uint8_t { High, Normal, Low };

// The priority of the job's parent, else of the job that schedules it, else Normal. For a Background job it is Low.
constexpr JobPriority kInheritPriority = static_cast<JobPriority>(3);

// What becomes of a job when one of its prerequisites fails or is cancelled.
enum class JobFailurePolicy : uint8_t {
    Cancel,     // it is cancelled
    Propagate,  // it ends the same way, with the same exception
    RunAnyway,  // it runs
};

class AttachedThread;

struct JobOptions {
    JobTarget target = JobTarget::AnyWorker;
    JobFailurePolicy failurePolicy = JobFailurePolicy::Cancel;
    JobPriority priority = kInheritPriority;
    // The same as calling Detach at once, but cheaper. The handle then only tells whether the job was accepted.
    bool detached = false;
    // If set, the job runs on that thread, whatever the target.
    AttachedThread* thread = nullptr;
};

struct JobDesc {
    SmallJobFunction function{};
    uint32_t nameId = 0;
    JobTarget target = JobTarget::AnyWorker;
    JobFailurePolicy failurePolicy = JobFailurePolicy::Cancel;
    JobPriority priority = kInheritPriority;
};

}  // namespace chika::jobs
