// A counter by its handle alone, as JobCounter and the C interface use it.
#pragma once

#include <chika/jobs/job_system.hpp>

#include <cstdint>

namespace chika::jobs::detail {

// Refuses a count outside 0 to JobCounter::kMaximumCount.
JobHandle OpenCounter(JobSystem& jobs, int64_t count, uint32_t name);
// False, with nothing changed, for a count that would leave that range, and for a job that is no open counter.
bool ChangeCount(JobSystem& jobs, JobHandle counter, int64_t change);

}  // namespace chika::jobs::detail
