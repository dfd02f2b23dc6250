#include "system/outside_wait.hpp"

#include "wait/wait.hpp"

namespace chika::jobs::detail {

namespace {

// Calls `visit` if the calling thread is isolated in this run of the system. It may have been shut down meanwhile.
template <class Visit>
void IfIsolatedIn(RuntimeHolder& holder, Visit visit) {
    const uint64_t runtimeId = t_thread.OutsideIsolation().runtimeId;
    if (runtimeId == 0) return;
    if (const ScopedContext context(holder); context && context->GetRuntime().Id() == runtimeId)
        visit(context->GetRuntime());
}

}  // namespace

void WaitUnbound(RuntimeHolder& holder, JobHandle job, JobResult<>* result) {
    if (holder.BindMember() != nullptr || holder.IsBound()) return WaitFor(*t_thread.BoundContext(), job, result);
    BlockedCall call(nullptr, holder.RuntimeId());
    {
        const ScopedContext context(holder);
        if (!context && holder.WasClosedByFork()) {
            return Deliver({WaitResult::WouldDeadlock, Failure(Failure::kUsage, kForkedMessage)}, result);
        }
        Slot* slot = context ? context->Store().Slots().Find(job) : nullptr;
        if (slot == nullptr) return DeliverStale(result);
        if (!slot->End().Load().IsUnfinished(job.generation)) return WaitFor(*context, job, result);
        if (!Enlist(context->Store(), *slot, job, call.GetWaiter(), result)) return Hooks::OnEndSeen(job);
    }
    // The lease has been given back, so a long wait holds up neither Shutdown nor other outside threads.
    Record(EventKind::WaitBegin, Pack(job));
    IfIsolatedIn(holder, [](Runtime& runtime) { runtime.AddActiveIsolatedOutsiders(-1); });
    call.Block();
    IfIsolatedIn(holder, [](Runtime& runtime) { runtime.AddActiveIsolatedOutsiders(1); });
    Record(EventKind::WaitEnd, Pack(job));
    Deliver(call.GetWaiter().TakeResult(), result);
}

// An isolation inside another in the same system changes nothing.
OutsideIsolation::OutsideIsolation(RuntimeHolder& holder) : m_holder(holder), m_outer(t_thread.OutsideIsolation()) {
    t_thread.SetOutsideIsolation({WorkSource::NewId(), holder.RuntimeId()});
    if (m_outer.runtimeId == t_thread.OutsideIsolation().runtimeId) return;
    IfIsolatedIn(holder, [](Runtime& runtime) {
        runtime.AddActiveIsolatedOutsiders(1);
        runtime.AddOpenIsolations(1);
    });
}

OutsideIsolation::~OutsideIsolation() {
    if (m_outer.runtimeId != t_thread.OutsideIsolation().runtimeId) {
        IfIsolatedIn(m_holder, [](Runtime& runtime) {
            runtime.AddOpenIsolations(-1);
            runtime.AddActiveIsolatedOutsiders(-1);
        });
    }
    t_thread.SetOutsideIsolation(m_outer);
}

}  // namespace chika::jobs::detail
