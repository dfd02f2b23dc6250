// The public calls. Those on a job's path check the binding themselves; an unbound thread visits and calls again.
#include <chika/jobs/job_system.hpp>

#include "core/default_system.hpp"
#include "core/isolation.hpp"
#include "core/lifecycle.hpp"
#include "core/pump.hpp"
#include "core/submit.hpp"
#include "core/wait.hpp"

namespace chika::jobs {

using detail::Context;
using detail::EndState;
using detail::ScopedContext;
using detail::Slot;
using detail::StartState;
using detail::t_binding;

namespace {

template <class Call>
CHIKA_NOINLINE JobHandle SubmitAsVisitor(detail::RuntimeHolder& holder, Call call) {
    const ScopedContext visit(holder);
    return visit ? call() : holder.Refuse();
}

template <class Call>
CHIKA_NOINLINE bool FreeAsVisitor(detail::RuntimeHolder& holder, Call call) {
    const ScopedContext visit(holder);
    return visit && call();
}

CHIKA_INLINE void RecycleEnded(Context& context, Slot& slot, EndState state, bool reportFailure) {
    if (state.Result() == detail::Outcome::Failed) [[unlikely]] {
        detail::RecycleFailed(context, slot, reportFailure);
    } else {
        context.runtime.slots.Recycle(context.freeSlots, slot);
    }
}

// Free for a stale handle.
JobState StateOf(detail::RuntimeHolder& holder, JobHandle handle) {
    const ScopedContext context(holder);
    const Slot* slot = context ? context->runtime.slots.Find(handle) : nullptr;
    if (slot == nullptr) return JobState::Free;
    const StartState start = slot->start.Load();
    const EndState end = slot->end.Load();
    if (!end.IsLive(handle.generation)) return JobState::Free;
    if (end.HasEnded(handle.generation)) {
        if (end.Result() == detail::Outcome::Completed) return JobState::Completed;
        return end.Result() == detail::Outcome::Failed ? JobState::Failed : JobState::Cancelled;
    }
    if (start.Is(handle.generation, StartState::kClaimed)) return JobState::Running;
    return start.Is(handle.generation, StartState::kQueued) ? JobState::Queued : JobState::Created;
}

}  // namespace

JobSystem::JobSystem() : m_holder(std::make_unique<detail::RuntimeHolder>()) {}

JobSystem::~JobSystem() {
    // Nobody else may use an object that is being destroyed, so any thread can do the main thread's part.
    m_holder->AdoptAsMainThread();
    Shutdown();
    JobSystem* self = this;
    detail::g_defaultSystem.compare_exchange_strong(self, nullptr);
}

bool JobSystem::Initialize(const JobSystemCreateInfo& createInfo) {
    return detail::Start(*m_holder, createInfo);
}

void JobSystem::Shutdown(JobShutdownPolicy policy) {
    detail::Stop(*m_holder, policy);
}

detail::Reservation JobSystem::TryReserve() {
    if (!m_holder->IsBound()) [[unlikely]] {
        return {};
    }
    return detail::TryReserve(*t_binding.context);
}

JobHandle JobSystem::Submit(SmallJobFunction& function, detail::Label label) {
    if (!m_holder->IsBound()) [[unlikely]] {
        return SubmitAsVisitor(*m_holder, [this, &function, label] { return Submit(function, label); });
    }
    Context& context = *t_binding.context;
    Slot* slot = detail::Reserve(context);
    if (slot == nullptr) return detail::kRefused;
    const detail::NewJob job = detail::Fill(context, *slot, function, label);
    return detail::Launch(context, job, detail::Pack(job.handle));
}

JobHandle JobSystem::SubmitAfter(Prerequisites prerequisites, SmallJobFunction& function, detail::Label label) {
    if (!m_holder->IsBound()) [[unlikely]] {
        return SubmitAsVisitor(*m_holder, [&] { return SubmitAfter(prerequisites, function, label); });
    }
    Context& context = *t_binding.context;
    Slot* slot = detail::Reserve(context);
    if (slot == nullptr) return detail::kRefused;
    const detail::NewJob job = detail::Fill(context, *slot, function, label);
    return detail::LaunchAfter(context, job, detail::Pack(job.handle), prerequisites);
}

JobHandle JobSystem::SubmitChild(JobHandle parent, SmallJobFunction& function, detail::Label label) {
    if (!m_holder->IsBound()) [[unlikely]] {
        return SubmitAsVisitor(*m_holder, [&] { return SubmitChild(parent, function, label); });
    }
    return detail::SubmitChild(*t_binding.context, parent, {}, function, label);
}

void JobSystem::Wait(JobHandle handle) {
    if (!m_holder->IsBound()) [[unlikely]] {
        detail::WaitAsVisitor(*m_holder, handle);
        return;
    }
    detail::WaitFor(*t_binding.context, handle);
}

void JobSystem::WaitIsolated(JobHandle handle) {
    Context* resident = nullptr;
    if (const ScopedContext context(*m_holder); context && context->role != detail::Role::Outside) resident = &*context;
    std::optional<detail::Isolation> isolation;
    if (resident != nullptr) isolation.emplace(*resident);
    Wait(handle);
}

bool JobSystem::Release(JobHandle handle) {
    if (!m_holder->IsBound()) [[unlikely]] {
        return FreeAsVisitor(*m_holder, [this, handle] { return Release(handle); });
    }
    Context& context = *t_binding.context;
    Slot* slot = context.runtime.slots.Find(handle);
    EndState seen(0);
    if (slot == nullptr || !slot->end.Release(handle.generation, seen)) return false;
    RecycleEnded(context, *slot, seen, false);
    return true;
}

bool JobSystem::Detach(JobHandle handle) {
    using Result = detail::EndWord::DetachResult;
    if (!m_holder->IsBound()) [[unlikely]] {
        return FreeAsVisitor(*m_holder, [this, handle] { return Detach(handle); });
    }
    Context& context = *t_binding.context;
    Slot* slot = context.runtime.slots.Find(handle);
    EndState seen(0);
    const Result result = slot != nullptr ? slot->end.Detach(handle.generation, seen) : Result::Refused;
    if (result == Result::Freed) RecycleEnded(context, *slot, seen, true);
    return result != Result::Refused;
}

bool JobSystem::Cancel(JobHandle handle) {
    const ScopedContext context(*m_holder);
    return context && detail::CancelJob(*context, handle, true);
}

bool JobSystem::IsComplete(JobHandle handle) const {
    const JobState state = StateOf(*m_holder, handle);
    return state == JobState::Completed || state == JobState::Failed || state == JobState::Cancelled;
}

JobState JobSystem::GetState(JobHandle handle) const {
    const JobState state = StateOf(*m_holder, handle);
    if (state == JobState::Free) detail::ThrowInvalidHandle();
    return state;
}

JobHandle JobSystem::CurrentJob() const {
    if (!m_holder->IsBound()) [[unlikely]] {
        const ScopedContext visit(*m_holder);
        return visit ? CurrentJob() : JobHandle{};
    }
    const Context& context = *t_binding.context;
    return context.frame->slot != nullptr ? context.runtime.slots.HandleOf(*context.frame->slot) : JobHandle{};
}

bool JobSystem::IsCancellationRequested() const {
    const ScopedContext context(*m_holder);
    if (!context) return false;
    const detail::Runtime& runtime = context->runtime;
    // A task that has resumed, and a graph's node, run as children of the job whose handle the user has.
    for (const Slot* slot = context->frame->slot; slot != nullptr;) {
        if (slot->start.Load().IsAskedToStop()) return true;
        slot = slot->GetTraits().HasParent() ? &runtime.slots[slot->parent.load(detail::kRelaxed)] : nullptr;
    }
    return runtime.phase.load(detail::kRelaxed) == detail::Phase::Cancelling;
}

size_t JobSystem::PumpMainThreadJobs(size_t maximumJobs) {
    const ScopedContext context(*m_holder);
    return context && context->role == detail::Role::Main ? detail::PumpJobs(*context, maximumJobs) : 0;
}

bool JobSystem::IsInitialized() const {
    return static_cast<bool>(ScopedContext(*m_holder));
}

bool JobSystem::IsAcceptingJobs() const {
    const ScopedContext context(*m_holder);
    return context && context->runtime.phase.load(detail::kAcquire) == detail::Phase::Running;
}

bool JobSystem::IsMainThread() const {
    const ScopedContext context(*m_holder);
    return context && context->role == detail::Role::Main;
}

uint32_t JobSystem::GetWorkerCount() const {
    const ScopedContext context(*m_holder);
    return context ? context->runtime.workerCount : 0;
}

JobSystemStatistics JobSystem::GetStatistics() const {
    return m_holder->Statistics();
}

}  // namespace chika::jobs
