#include <chika/jobs/fence.hpp>

#include "core/default_system.hpp"

#include <vector>

namespace chika::jobs {
namespace {

// A handle that a Shutdown has made stale counts as done.
void WaitUnlessStale(JobHandle handle) {
    JobSystem* jobs = GetDefaultJobSystem();
    if (jobs == nullptr || !handle.IsValid()) return;
    try {
        jobs->Wait(handle);
    } catch (const InvalidJobHandleError&) {
        if (jobs->IsComplete(handle)) throw;  // the job's own exception
    }
}

void Forget(JobHandle handle) {
    JobSystem* jobs = GetDefaultJobSystem();
    if (jobs != nullptr && handle.IsValid()) jobs->Detach(handle);
}

}  // namespace

void SetDefaultJobSystem(JobSystem* jobs) {
    detail::g_defaultSystem = jobs;
}

JobSystem* GetDefaultJobSystem() {
    return detail::g_defaultSystem;
}

JobFence& JobFence::operator=(JobFence&& other) noexcept {
    if (this != &other) {
        Forget(std::exchange(m_handle, std::exchange(other.m_handle, {})));
        m_error = std::exchange(other.m_error, nullptr);
    }
    return *this;
}

JobFence::~JobFence() {
    Forget(m_handle);
}

bool JobFence::IsDone() const {
    const JobSystem* jobs = GetDefaultJobSystem();
    if (jobs == nullptr || !m_handle.IsValid()) return true;
    try {
        const JobState state = jobs->GetState(m_handle);
        return state == JobState::Completed || state == JobState::Failed || state == JobState::Cancelled;
    } catch (const InvalidJobHandleError&) {
        return true;
    }
}

void SyncFence(JobFence& fence) {
    std::exception_ptr error = std::exchange(fence.m_error, nullptr);
    try {
        WaitUnlessStale(fence.m_handle);
    } catch (...) {
        error = std::current_exception();
    }
    const JobHandle handle = std::exchange(fence.m_handle, {});
    JobSystem* jobs = GetDefaultJobSystem();
    if (jobs != nullptr && !jobs->Release(handle)) Forget(handle);
    if (error) std::rethrow_exception(error);
}

void detail::FenceScheduler::Schedule(JobFence& fence, std::span<const JobFence> dependencies,
                                      const std::function<JobHandle(JobSystem&, Prerequisites)>& submit,
                                      const std::function<void()>& runInPlace) {
    SyncFence(fence);
    // A single dependency, the usual case, needs no list.
    JobHandle only;
    std::vector<JobHandle> several;
    for (const JobFence& dependency : dependencies) {
        if (!fence.m_error) fence.m_error = dependency.m_error;
        only = dependency.m_handle;
        if (dependencies.size() > 1) several.push_back(only);
    }
    const Prerequisites prerequisites = dependencies.size() == 1 ? Prerequisites(&only, 1) : Prerequisites(several);

    if (JobSystem* jobs = GetDefaultJobSystem(); jobs != nullptr && !fence.m_error) {
        const JobHandle handle = submit(*jobs, prerequisites);
        if (handle.IsValid()) {
            fence.m_handle = handle;
            return;
        }
    }
    const auto attempt = [&](const auto& step) {
        try {
            step();
        } catch (...) {
            if (!fence.m_error) fence.m_error = std::current_exception();
        }
    };
    for (const JobHandle prerequisite : prerequisites) attempt([&] { WaitUnlessStale(prerequisite); });
    if (!fence.m_error) attempt(runInPlace);
}

}  // namespace chika::jobs
