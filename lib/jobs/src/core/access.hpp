#pragma once

#include <chika/jobs/job_system.hpp>

namespace chika::jobs::detail {

// The library's way into its own public types.
struct Access {
    static RuntimeHolder& HolderOf(const JobSystem& jobs) { return *jobs.m_holder; }
    static const CallableOps* MoveInto(SmallJobFunction& function, void* storage) { return function.MoveInto(storage); }
};

}  // namespace chika::jobs::detail
