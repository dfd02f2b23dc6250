#pragma once

#include <chika/jobs/job_system.hpp>

namespace chika::jobs::detail {

// Calls work that was refused as a job, and gives what it throws or passes to FailCurrentJob. `jobs` may be null.
Failure RunInPlace(JobSystem* jobs, void (*run)(const void* data), const void* data) noexcept;

template <class F>
Failure RunInPlace(JobSystem* jobs, const F& work) noexcept {
    return RunInPlace(jobs, [](const void* data) { (*static_cast<const F*>(data))(); }, &work);
}

}  // namespace chika::jobs::detail
