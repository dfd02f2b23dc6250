#pragma once

#include <chika/jobs/job_system.hpp>

#include <exception>
#include <utility>

namespace chika::jobs {

// Waits for a job and releases it at the end of a scope, so the job may use the scope's variables even when an
// exception leaves it. Call Wait to receive the job's own exception: the destructor cannot throw, so it passes a
// failure that nobody has seen to onUnhandledFailure.
class [[nodiscard]] ScopedJob {
public:
    ScopedJob() = default;
    ScopedJob(JobSystem& jobs, JobHandle handle) noexcept : m_jobs(&jobs), m_handle(handle) {}
    ScopedJob(ScopedJob&& other) noexcept { *this = std::move(other); }
    ScopedJob& operator=(ScopedJob&& other) noexcept {
        if (this != &other) {
            Finish();
            m_jobs = other.m_jobs;
            m_handle = std::exchange(other.m_handle, {});
            m_waited = other.m_waited;
        }
        return *this;
    }
    ~ScopedJob() { Finish(); }

    // False if the job was refused.
    [[nodiscard]] bool IsValid() const { return m_handle.IsValid(); }
    [[nodiscard]] JobHandle Handle() const { return m_handle; }

    // As those of JobSystem.
    void Wait() {
        if (m_jobs == nullptr) detail::Failure(detail::Failure::kStale).Throw();
        m_waited = true;
        m_jobs->Wait(m_handle);
    }
    [[nodiscard]] WaitResult TryWait() noexcept { return WaitForResult().Result(); }

    // For the library's own headers.
    JobResult<> WaitForResult() noexcept {
        if (m_jobs == nullptr) return {WaitResult::Stale, detail::Failure(detail::Failure::kStale)};
        m_waited = true;
        return detail::WaitForResult(*m_jobs, m_handle);
    }

    // Lets the job outlive this object.
    void Detach() {
        if (IsValid()) m_jobs->Detach(std::exchange(m_handle, {}));
    }

private:
    void Finish() noexcept {
        if (!IsValid()) return;
        const bool unseenFailure = m_jobs->TryWait(m_handle) != WaitResult::Completed && !m_waited;
        const JobHandle handle = std::exchange(m_handle, {});
        if (unseenFailure || !m_jobs->Release(handle)) m_jobs->Detach(handle);
    }

    JobSystem* m_jobs = nullptr;
    JobHandle m_handle;
    bool m_waited = false;
};

}  // namespace chika::jobs
