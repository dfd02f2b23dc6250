#pragma once

#include <chika/jobs/job_system.hpp>

#include <cstddef>

namespace chika::jobs {

// A lock that parks the job and not its thread, and may be held across a Wait. It works with std::lock_guard, on any
// thread, and whether or not the system is running. It is neither recursive nor fair.
class JobMutex {
public:
    explicit JobMutex(JobSystem& jobs, JobName name = "Mutex");
    JobMutex(const JobMutex&) = delete;
    JobMutex& operator=(const JobMutex&) = delete;
    ~JobMutex() = default;

    void lock() noexcept;
    [[nodiscard]] bool try_lock() noexcept;
    void unlock() noexcept;

private:
    alignas(void*) std::byte m_state[64];
};

}  // namespace chika::jobs
