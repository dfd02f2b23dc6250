#include "system/outside_wait.hpp"

#include "wait/wait.hpp"

namespace chika::jobs::detail {

void WaitUnbound(RuntimeHolder& holder, JobHandle job, JobResult<>* result, bool mayServe) {
    if (holder.BindMember() != nullptr || holder.IsBound()) return WaitFor(*t_thread.BoundContext(), job, result);
    BlockedCall call(nullptr, holder.RuntimeId(), mayServe);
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
    call.Block();
    Record(EventKind::WaitEnd, Pack(job));
    Deliver(call.GetWaiter().TakeResult(), result);
}

}  // namespace chika::jobs::detail
