#include "system/outside_wait.hpp"

#include "system/attached_call.hpp"
#include "wait/isolation.hpp"
#include "wait/wait.hpp"
#include "worker/learning.hpp"
#include "worker/urgency.hpp"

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

void WaitAsMember(Context& context, JobHandle job, JobResult<>* result, uint64_t timeout) {
    timeout == kNoTimeout ? WaitFor(context, job, result) : WaitWithTimeout(context, job, timeout, *result);
}

void WaitAsAttached(Context& context, JobHandle job, JobResult<>* result, uint64_t timeout) {
    const bool holdsLock = t_thread.OutsideIsolation().runtimeId == context.GetRuntime().Id();
    const Isolation isolation(context, holdsLock);
    // From here on the helpers can see for themselves whether this thread is waiting.
    struct Inactive {
        Runtime* runtime;
        ~Inactive() {
            if (runtime != nullptr) runtime->AddActiveIsolatedOutsiders(1);
        }
    } const inactive{holdsLock ? &context.GetRuntime() : nullptr};
    if (holdsLock) context.GetRuntime().AddActiveIsolatedOutsiders(-1);
    WaitAsMember(context, job, result, timeout);
}

// Returns false if the time ran out first.
bool SleepWithTimeout(RuntimeHolder& holder, Waiter& waiter, uint64_t timeout) {
    Countdown time(timeout);
    while (const uint64_t ticksLeft = time.TicksLeft()) {
        const double microseconds = static_cast<double>(ticksLeft) * NanosecondsPerTick() / 1000;
        if (waiter.Done().WaitOrInterrupt(static_cast<uint32_t>(std::min(microseconds + 1, 1e9)))) return true;
    }
    if (const ScopedContext context(holder);
        context && context->GetRuntime().Id() == waiter.RuntimeId() &&
        TryWithdraw(context->Store().Slots()[Unpack(waiter.AwaitedJob()).index], waiter)) {
        return false;
    }
    waiter.Done().Wait();  // the job has just ended
    return true;
}

}  // namespace

void WaitUnbound(RuntimeHolder& holder, JobHandle job, JobResult<>* result, uint64_t timeout) {
    if (Context* member = holder.BindMember()) return WaitAsMember(*member, job, result, timeout);
    const bool isTimed = timeout != kNoTimeout;
    if (holder.IsBound() && !isTimed) return WaitFor(*t_thread.BoundContext(), job, result);
    if (const AttachedCall attached(holder); attached) return WaitAsAttached(*attached, job, result, timeout);

    BlockedCall call(nullptr, holder.RuntimeId(), !isTimed);
    if (isTimed) call.GetWaiter().MakeTimed();
    {
        const ScopedContext context(holder);
        if (!context && holder.WasClosedByFork()) {
            return Deliver({WaitResult::WouldDeadlock, Failure(Failure::kUsage, kForkedMessage)}, result);
        }
        Slot* slot = context ? context->Store().Slots().Find(job) : nullptr;
        if (slot == nullptr) return DeliverStale(result);
        if (!slot->End().Load().IsUnfinished(job.generation)) return WaitFor(*context, job, result);
        if (!isTimed && slot->GetTraits().IsMeasured()) LearnFromWait(*context, *slot, job);
        if (!isTimed) PassUrgency(*context, *slot, job);
        if (!Enlist(context->Store(), *slot, job, call.GetWaiter(), result)) return context->GetHooks().OnEndSeen(job);
    }
    // The lease has been given back, so a long wait holds up neither Shutdown nor other outside threads.
    Record(EventKind::WaitBegin, Pack(job));
    IfIsolatedIn(holder, [](Runtime& runtime) { runtime.AddActiveIsolatedOutsiders(-1); });
    if (!isTimed) call.Block();
    if (isTimed && !SleepWithTimeout(holder, call.GetWaiter(), timeout))
        call.GetWaiter().SetResult({WaitResult::TimedOut, {}});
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
