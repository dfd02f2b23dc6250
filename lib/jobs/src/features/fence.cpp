#include <chika/jobs/detail/buffer.hpp>
#include <chika/jobs/detail/run_in_place.hpp>
#include <chika/jobs/fence.hpp>

#include "platform/assert.hpp"
#include "system/default_system.hpp"

namespace chika::jobs {
namespace {

// A handle that a Shutdown has made stale counts as done.
JobResult<> WaitUnlessStale(JobHandle handle) {
    JobSystem* jobs = GetDefaultJobSystem();
    if (jobs == nullptr || !handle.IsValid()) return {};
    JobResult<> result = detail::WaitForResult(*jobs, handle);
    return result.Result() == WaitResult::Stale ? JobResult<>() : result;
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
        m_failure = std::exchange(other.m_failure, {});
    }
    return *this;
}

JobFence::~JobFence() {
    Forget(m_handle);
}

bool JobFence::IsDone() const {
    const JobSystem* jobs = GetDefaultJobSystem();
    const JobState state = jobs != nullptr && m_handle.IsValid() ? jobs->TryGetState(m_handle) : JobState::Free;
    return state != JobState::Created && state != JobState::Queued && state != JobState::Running;
}

void SyncFence(JobFence& fence) {
    detail::FenceScheduler::Sync(fence).Take();
}

JobResult<> TrySyncFence(JobFence& fence) noexcept {
    return detail::FenceScheduler::Sync(fence);
}

namespace detail {

JobResult<> FenceScheduler::Sync(JobFence& fence) noexcept {
    if (fence.m_failure) return {WaitResult::Failed, std::exchange(fence.m_failure, {})};
    JobResult<> result = WaitUnlessStale(fence.m_handle);
    const JobHandle handle = std::exchange(fence.m_handle, {});
    JobSystem* jobs = GetDefaultJobSystem();
    if (jobs != nullptr && !jobs->Release(handle)) Forget(handle);
    return result;
}

void FenceScheduler::ThrowTooManyItems() {
    constexpr const char* kText = "a fence takes fewer than 2^32 items";
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    throw std::length_error(kText);
#else
    platform::Abort(kText);
#endif
}

void FenceScheduler::Schedule(JobFence& fence, std::span<const JobFence> dependencies, bool throws,
                              const std::function<JobHandle(JobSystem&, Prerequisites)>& submit,
                              const std::function<void()>& runInPlace) {
    // Without exceptions the last job's failure stays in the fence, and this one is skipped as a dependent would be.
    Failure failure = Sync(fence).GetFailure();
    if (failure && throws) failure.Throw();
    for (const JobFence& dependency : dependencies) {
        if (!failure) failure = dependency.m_failure;
    }
    // A single dependency, the usual case, needs no list.
    Buffer<JobHandle> several(GetDefaultAllocator());
    const bool isListed = dependencies.size() <= 1 || several.Reserve(dependencies.size());
    JobSystem* jobs = GetDefaultJobSystem();
    if (jobs != nullptr && isListed && !failure) {
        for (size_t i = 0; dependencies.size() > 1 && i < dependencies.size(); ++i)
            several.AddReserved(dependencies[i].m_handle);
        const JobHandle handle = submit(
            *jobs,
            Prerequisites(dependencies.size() == 1 ? &dependencies[0].m_handle : several.begin(), dependencies.size()));
        if (handle.IsValid()) {
            fence.m_handle = handle;
            return;
        }
    }
    for (const JobFence& dependency : dependencies) {
        JobResult<> result = WaitUnlessStale(dependency.m_handle);
        if (!failure) failure = result.GetFailure();
    }
    fence.m_failure = failure ? failure : RunInPlace(jobs, runInPlace);
}

}  // namespace detail
}  // namespace chika::jobs
