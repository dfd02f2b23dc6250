// Translation between a plan and the job system's own types.
#pragma once

#include <chika/jobs.hpp>

#include "results/results.hpp"
#include "work/plan.hpp"

namespace chika::bench {

// The job capacity is raised, if necessary, to hold all the jobs that the plan can have at once.
jobs::JobSystemCreateInfo CreateInfoFor(const Plan& plan, uint32_t threads);

// Returns the cumulative counters by name. Gauges are left out, because they say nothing about one repetition.
Statistics Totals(const jobs::JobSystemStatistics& statistics);

inline jobs::JobOptions OptionsFor(Traits traits) {
    static_assert(static_cast<int>(Target::MainThread) == static_cast<int>(jobs::JobTarget::MainThread) &&
                  static_cast<int>(Target::WorkerOnly) == static_cast<int>(jobs::JobTarget::WorkerOnly) &&
                  static_cast<int>(Target::Background) == static_cast<int>(jobs::JobTarget::Background) &&
                  static_cast<int>(FailurePolicy::Cancel) == static_cast<int>(jobs::JobFailurePolicy::Cancel) &&
                  static_cast<int>(FailurePolicy::RunAnyway) == static_cast<int>(jobs::JobFailurePolicy::RunAnyway) &&
                  static_cast<int>(Priority::High) == static_cast<int>(jobs::JobPriority::High) &&
                  static_cast<int>(Priority::Low) == static_cast<int>(jobs::JobPriority::Low));
    return {static_cast<jobs::JobTarget>(traits.target), static_cast<jobs::JobFailurePolicy>(traits.failurePolicy),
            static_cast<jobs::JobPriority>(traits.priority)};
}

}  // namespace chika::bench
