// The public calls. Those on a job's hot path check for themselves whether the thread is bound to a context. If it is
// not, they bind it with a ScopedContext and call themselves again.
#include <chika/jobs/job_system.hpp>
#include <chika/jobs/parallel_reduce.hpp>

#include "diagnostics/wait_graph.hpp"
#include "system/default_system.hpp"
#include "system/destruction.hpp"
#include "system/lifecycle.hpp"
#include "system/outside_wait.hpp"
#include "wait/pump.hpp"
#include "wait/wait.hpp"
#include "worker/submit.hpp"

#include <cmath>

#include <bit>

namespace chika::jobs {

using detail::Access;
using detail::Context;
using detail::EndState;
using detail::ScopedContext;
using detail::Slot;
using detail::StartState;
using detail::t_thread;

namespace {

template <class Call>
CHIKA_NOINLINE JobHandle SubmitFromOutside(detail::RuntimeHolder& holder, detail::Label label, Call call) {
    const ScopedContext context(holder);
    return context ? call() : holder.Refuse(label);
}

template <class Call>
CHIKA_NOINLINE bool FreeFromOutside(detail::RuntimeHolder& holder, Call call) {
    const ScopedContext context(holder);
    return context && call();
}

CHIKA_INLINE void RecycleEnded(Context& context, Slot& slot, EndState state, bool reportFailure) {
    // The job that resumes a task is detached from the start, so it never comes here.
    if (state.Result() == WaitResult::Failed) [[unlikely]] {
        // This makes a trace show the failure handler as coming after the job.
        if (reportFailure) context.GetHooks().OnEndSeen(context.GetRuntime().Slots().HandleOf(slot));
        detail::RecycleFailed(context, slot, reportFailure);
    } else {
        context.Recycle(slot);
    }
}

void WaitInIsolation(detail::RuntimeHolder& holder, JobHandle job, JobResult<>* result) {
    if (Context* context = holder.BindMember()) return detail::WaitIsolated(*context, job, result);
    const detail::OutsideIsolation isolation(holder);
    detail::WaitUnbound(holder, job, result);
}

uint64_t TimeoutInTicks(std::chrono::nanoseconds time) {
    // Rounded up, so that no wait ends early, and cut to what the ticks can count.
    const double ticks =
        std::ceil(static_cast<double>(std::max<int64_t>(time.count(), 0)) / detail::NanosecondsPerTick());
    return static_cast<uint64_t>(std::min(ticks, 4e18));
}

size_t PumpOnMainThread(detail::RuntimeHolder& holder, size_t maximumJobs, uint64_t timeout) {
    Context* context = holder.BindMember();
    return context != nullptr && context->GetRole() == detail::Role::Main
               ? detail::PumpJobs(*context, maximumJobs, timeout)
               : 0;
}

// Free for a stale handle.
JobState StateOf(detail::RuntimeHolder& holder, JobHandle handle) {
    const ScopedContext context(holder);
    const Slot* slot = context ? context->GetRuntime().Slots().Find(handle) : nullptr;
    if (slot == nullptr) return JobState::Free;
    const StartState start = slot->Start().Load();
    const EndState end = slot->End().Load();
    if (!end.IsLive(handle.generation)) return JobState::Free;
    if (slot->GetTraits().IsMeasured())
        context->Store().Costs()[slot->Name()].NotePoll(end.HasEnded(handle.generation));
    if (end.HasEnded(handle.generation)) {
        if (context->GetHooks().IsCapturing()) context->GetHooks().OnEndSeen(handle);
        if (end.Result() == WaitResult::Completed) return JobState::Completed;
        return end.Result() == WaitResult::Failed ? JobState::Failed : JobState::Cancelled;
    }
    if (start.Is(handle.generation, StartState::kClaimed)) return JobState::Running;
    return start.Is(handle.generation, StartState::kQueued) ? JobState::Queued : JobState::Created;
}

}  // namespace

// The holder needs no destructor, and so stays usable by threads that go on during exit.
JobSystem::JobSystem() {
    using detail::RuntimeHolder;
    static_assert(sizeof(RuntimeHolder) <= sizeof m_holder && alignof(RuntimeHolder) <= alignof(JobSystem) &&
                  std::is_trivially_destructible_v<RuntimeHolder>);
    ::new (static_cast<void*>(m_holder)) RuntimeHolder;
}

JobSystem::~JobSystem() {
    detail::StopForDestructor(Access::HolderOf(*this));
    JobSystem* self = this;
    detail::g_defaultSystem.compare_exchange_strong(self, nullptr);
}

bool JobSystem::Initialize(const JobSystemCreateInfo& createInfo) {
    return detail::Start(Access::HolderOf(*this), createInfo);
}

void JobSystem::Shutdown(JobShutdownPolicy policy) {
    if (const char* error = detail::Stop(Access::HolderOf(*this), policy))
        detail::Failure(detail::Failure::kUsage, error).Throw();
}

bool JobSystem::TryShutdown(JobShutdownPolicy policy) noexcept {
    return detail::Stop(Access::HolderOf(*this), policy) == nullptr;
}

detail::Reservation JobSystem::TryReserve() {
    if (!Access::HolderOf(*this).IsBound()) [[unlikely]] {
        return {};
    }
    return detail::TryReserve(*t_thread.BoundContext());
}

JobHandle JobSystem::Submit(SmallJobFunction& function, detail::Label label) {
    if (!Access::HolderOf(*this).IsBound()) [[unlikely]] {
        return SubmitFromOutside(Access::HolderOf(*this), label,
                                 [this, &function, label] { return Submit(function, label); });
    }
    Context& context = *t_thread.BoundContext();
    Slot* slot = detail::Reserve(context, label.traits);
    if (slot == nullptr) return detail::ReportIfDetached(context, label);
    const detail::NewJob job = detail::Fill(context, *slot, function, label);
    return detail::Launch(context, job, detail::Pack(job.handle));
}

JobHandle JobSystem::SubmitAfter(Prerequisites prerequisites, SmallJobFunction& function, detail::Label label) {
    if (!Access::HolderOf(*this).IsBound()) [[unlikely]] {
        return SubmitFromOutside(Access::HolderOf(*this), label,
                                 [&] { return SubmitAfter(prerequisites, function, label); });
    }
    Context& context = *t_thread.BoundContext();
    Slot* slot = detail::Reserve(context, label.traits);
    if (slot == nullptr) return detail::ReportIfDetached(context, label);
    const detail::NewJob job = detail::Fill(context, *slot, function, label);
    return detail::LaunchAfter(context, job, detail::Pack(job.handle), prerequisites);
}

JobHandle JobSystem::SubmitChild(JobHandle parent, SmallJobFunction& function, detail::Label label) {
    if (!Access::HolderOf(*this).IsBound()) [[unlikely]] {
        return SubmitFromOutside(Access::HolderOf(*this), label, [&] { return SubmitChild(parent, function, label); });
    }
    return detail::SubmitChild(*t_thread.BoundContext(), parent, {}, function, label);
}

void JobSystem::Wait(JobHandle handle) {
    if (!Access::HolderOf(*this).IsBound()) [[unlikely]] {
        return detail::WaitUnbound(Access::HolderOf(*this), handle, nullptr);
    }
    detail::WaitFor(*t_thread.BoundContext(), handle, nullptr);
}

JobResult<> detail::WaitForResult(JobSystem& jobs, JobHandle handle) noexcept {
    JobResult<> result;
    RuntimeHolder& holder = Access::HolderOf(jobs);
    holder.IsBound() ? WaitFor(*t_thread.BoundContext(), handle, &result) : WaitUnbound(holder, handle, &result);
    return result;
}

WaitResult JobSystem::TryWait(JobHandle handle) noexcept {
    return detail::WaitForResult(*this, handle).Result();
}

void JobSystem::WaitIsolated(JobHandle handle) {
    WaitInIsolation(Access::HolderOf(*this), handle, nullptr);
}

WaitResult JobSystem::TryWaitIsolated(JobHandle handle) noexcept {
    JobResult<> result;
    WaitInIsolation(Access::HolderOf(*this), handle, &result);
    return result.Result();
}

WaitResult JobSystem::TryWaitFor(JobHandle handle, std::chrono::nanoseconds timeout) noexcept {
    JobResult<> result;
    // To ask with a timeout is to poll, as far as the job's name is concerned.
    static_cast<void>(TryGetState(handle));
    detail::WaitUnbound(Access::HolderOf(*this), handle, &result, TimeoutInTicks(timeout));
    return result;
}

void JobSystem::FailCurrentJob(std::string_view reason) noexcept {
    using detail::Failure;
    if (Context* context = Access::HolderOf(*this).BindMember(); context != nullptr && context->Calls().HasJobs()) {
        detail::FailCurrentWork(*context, {Failure::kReported, reason, context->GetRuntime().Settings().allocator});
    } else if (detail::FirstFailure* failure = t_thread.OutsideFailure()) {
        failure->Offer({Failure::kReported, reason, detail::AllocatorOf(*this)});
    }
}

std::string JobSystem::FailureReason(JobHandle handle) const {
    const ScopedContext context(Access::HolderOf(*this));
    Slot* slot = context ? context->GetRuntime().Slots().Find(handle) : nullptr;
    if (slot == nullptr || slot->End().Load() != EndState::Ended(handle.generation, WaitResult::Failed)) return {};
    return context->GetRuntime().GetFailures().Read(*slot, handle.generation).Text();
}

bool JobSystem::Release(JobHandle handle) {
    if (!Access::HolderOf(*this).IsBound()) [[unlikely]] {
        return FreeFromOutside(Access::HolderOf(*this), [this, handle] { return Release(handle); });
    }
    Context& context = *t_thread.BoundContext();
    Slot* slot = context.GetRuntime().Slots().Find(handle);
    EndState seen(0);
    if (slot == nullptr || !slot->End().Release(handle.generation, seen)) return false;
    context.Store().Slots().NoteHandleGone();
    RecycleEnded(context, *slot, seen, false);
    return true;
}

bool JobSystem::Detach(JobHandle handle) {
    using Result = detail::EndWord::DetachResult;
    if (!Access::HolderOf(*this).IsBound()) [[unlikely]] {
        return FreeFromOutside(Access::HolderOf(*this), [this, handle] { return Detach(handle); });
    }
    Context& context = *t_thread.BoundContext();
    Slot* slot = context.GetRuntime().Slots().Find(handle);
    EndState seen(0);
    const Result result = slot != nullptr ? slot->End().Detach(handle.generation, seen) : Result::Refused;
    if (result == Result::Refused) return false;
    context.Store().Slots().NoteHandleGone();
    if (result == Result::Freed) RecycleEnded(context, *slot, seen, true);
    return true;
}

bool JobSystem::Cancel(JobHandle handle) {
    const ScopedContext context(Access::HolderOf(*this));
    return context && detail::CancelJob(*context, handle, true);
}

bool JobSystem::IsComplete(JobHandle handle) const {
    const JobState state = StateOf(Access::HolderOf(*this), handle);
    return state == JobState::Completed || state == JobState::Failed || state == JobState::Cancelled;
}

JobState JobSystem::GetState(JobHandle handle) const {
    const JobState state = StateOf(Access::HolderOf(*this), handle);
    if (state == JobState::Free) detail::DeliverStale(nullptr);
    return state;
}

JobState JobSystem::TryGetState(JobHandle handle) const noexcept {
    return StateOf(Access::HolderOf(*this), handle);
}

JobHandle JobSystem::CurrentJob() const {
    if (!Access::HolderOf(*this).IsBound()) [[unlikely]] {
        const ScopedContext context(Access::HolderOf(*this));
        return context ? CurrentJob() : JobHandle{};
    }
    const Context& context = *t_thread.BoundContext();
    return context.Calls().Top().Job() != nullptr ? context.GetRuntime().Slots().HandleOf(*context.Calls().Top().Job())
                                                  : JobHandle{};
}

bool JobSystem::IsCancellationRequested() const {
    const ScopedContext context(Access::HolderOf(*this));
    if (!context) return false;
    detail::Runtime& runtime = context->GetRuntime();
    // A task that has resumed, and a graph's node, run as children of the job whose handle the user has.
    if (const Slot* slot = context->Calls().Top().Job(); slot != nullptr && runtime.GetAncestry().IsAskedToStop(*slot))
        return true;
    return runtime.Shutdown().IsCancelling();
}

size_t JobSystem::PumpMainThreadJobs(size_t maximumJobs) {
    return PumpOnMainThread(Access::HolderOf(*this), maximumJobs, detail::kNoTimeout);
}

size_t JobSystem::PumpMainThreadJobsFor(std::chrono::nanoseconds budget) {
    return PumpOnMainThread(Access::HolderOf(*this), SIZE_MAX, TimeoutInTicks(budget));
}

bool JobSystem::IsInitialized() const {
    return static_cast<bool>(ScopedContext(Access::HolderOf(*this)));
}

bool JobSystem::IsAcceptingJobs() const {
    const ScopedContext context(Access::HolderOf(*this));
    return context && context->Store().Shutdown().GetPhase() == detail::Phase::Running;
}

bool JobSystem::IsMainThread() const {
    return ThreadIndex() == 0;
}

uint32_t JobSystem::GetWorkerCount() const {
    const ScopedContext context(Access::HolderOf(*this));
    return context ? context->GetRuntime().WorkerCount() : 0;
}

uint32_t JobSystem::ThreadIndex() const {
    const Context* context = Access::HolderOf(*this).BindMember();
    if (context != nullptr) return context->Index();
    return t_thread.Attachment().IsFor(Access::HolderOf(*this).RuntimeId()) ? t_thread.AttachedIndex() : kNoThreadIndex;
}

uint32_t JobSystem::ThreadCount() const {
    const ScopedContext context(Access::HolderOf(*this));
    return context ? context->GetRuntime().MostContexts() : 0;
}

std::string JobSystem::DescribeWaits() const {
    const ScopedContext context(Access::HolderOf(*this));
    return context ? detail::WaitGraph(context->GetRuntime()).Describe() : std::string();
}

StackBounds CurrentStack() {
    const platform::StackBounds bounds = t_thread.CurrentStack();
    return {std::bit_cast<std::byte*>(bounds.low), std::bit_cast<std::byte*>(bounds.high)};
}

JobAllocator detail::AllocatorOf(const JobSystem& jobs) {
    const ScopedContext context(jobs);
    return context ? context->GetRuntime().Settings().allocator : GetDefaultAllocator();
}

JobSystemStatistics JobSystem::GetStatistics() const {
    return Access::HolderOf(*this).Statistics();
}

}  // namespace chika::jobs
