#pragma once

#include <cstdint>

namespace chika::jobs {

// Totals since Initialize. Counts are exact, and include a job by the time Wait on it returns.
struct JobSystemStatistics {
    // A loop is one job; a JobCounter is none.
    uint64_t submittedJobs = 0;
    uint64_t completedJobs = 0;
    uint64_t failedJobs = 0;
    uint64_t cancelledJobs = 0;
    uint64_t rejectedJobs = 0;
    uint64_t executedChunks = 0;

    // Each job that starts is counted in one of these three.
    uint64_t localPops = 0;         // by the thread that made it ready
    uint64_t injectionPops = 0;     // from an outside thread, or from a queue for a target or a priority
    uint64_t successfulSteals = 0;  // from another worker or the main thread

    // Waits that had to set their stack aside.
    uint64_t parkedWaits = 0;

    // Exact during a capture or with `measureTimes`. Otherwise estimated: after each GetStatistics a thread times the
    // first 16 jobs that it schedules and then ever fewer, down to one in 256, each standing for those left out.
    uint64_t queueWaitNanoseconds = 0;  // from ready to started
    uint64_t executionNanoseconds = 0;  // inside callables, less their time in Wait

    // Gauges, exact at rest.
    uint32_t activeWorkers = 0;
    uint32_t sleepingWorkers = 0;
    uint32_t queuedJobs = 0;
};

}  // namespace chika::jobs
