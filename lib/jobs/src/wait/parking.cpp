#include "wait/parking.hpp"

#include "diagnostics/messages.hpp"
#include "worker/dispatch.hpp"
#include "worker/low_priority.hpp"
#include "worker/part_jobs.hpp"
#include "worker/serving.hpp"

namespace chika::jobs::detail {
namespace {

Context* FindWithJobsOnStack(HostThread& thread) {
    return thread.Find(nullptr, [](const Context& each) { return each.Calls().HasJobs(); });
}

// Any job on the stack counts, since a Low job may be running in place for a more urgent one beneath it.
bool HoldsUrgentJob(const Activation& top) {
    return AnyJobOnStack(top, [](const Activation& each) { return each.GetTraits().Priority() != JobPriority::Low; });
}

void TellObserverOfPark(const Context& context) {
    if (context.GetHooks().Observer() == nullptr) return;
    AnyJobOnStack(context.Calls().Top(), [&](const Activation& each) {
        if (each.GetTraits().Kind() != JobKind::Part) context.GetHooks().Tell(&JobObserver::OnPark, *each.Job());
        return false;
    });
}

// It tells of the outermost job first.
void TellObserverOfResume(const Hooks& hooks, const Activation& top) {
    if (hooks.Observer() == nullptr || top.Below() == nullptr) return;
    TellObserverOfResume(hooks, *top.Below());
    if (top.GetTraits().Kind() != JobKind::Part) hooks.Tell(&JobObserver::OnResume, *top.Job());
}

void SwitchToLoop(HostThread& thread, Context& server, Context* caller) {
    FirstFailure* failure = t_thread.ExchangeOutsideFailure(nullptr);
    SwitchStacks(server, FiberFor(server));
    Arrive(thread, caller);
    t_thread.ExchangeOutsideFailure(failure);
}

// Puts away what `user` has on this stack, and then does the same for the next system that has jobs here. After the
// last one it switches to a scheduling loop that serves `server`. When the stack resumes, only the systems that have
// something on it are sure to exist still. `waiter` is null if the loop will hand back without being woken.
void Park(Context& user, Context& server, Waiter* waiter) {
    HostThread& thread = user.Thread();
    // First let go of everything that other threads might need. Repaying cannot end the parent here, because a job on
    // this stack is that parent or one of its children.
    RepayParent(user);
    user.Calls().PublishPrivateWork();
    QueueOfferedParts(user);
    const bool heldLowToken = static_cast<bool>(user.LowToken());
    ReturnLowToken(user);
    if (user.GetRole() == Role::Main && &user != &server) user.SetIdle(true);

    const bool isUrgent = waiter != nullptr && (waiter->GetHome().sourceId != 0 || HoldsUrgentJob(user.Calls().Top()));
    if (isUrgent) user.GetHoldBack().AddUrgent();
    ParkedStack parked(user.Calls().Top(), waiter);
    if (waiter != nullptr) user.Parked().Add(parked);
    TellObserverOfPark(user);
    {
        const CallStack::Suspension suspension(user.Calls());
        if (Context* next = thread.IsShared() ? FindWithJobsOnStack(thread) : nullptr) {
            Park(*next, server, waiter);
        } else {
            SwitchToLoop(thread, server, &user);
        }
    }
    TellObserverOfResume(user.GetHooks(), user.Calls().Top());
    if (waiter != nullptr) user.Parked().Remove(parked);
    if (isUrgent) user.GetHoldBack().RemoveUrgent();
    if (heldLowToken) user.GetRuntime().GetLowTokens().TakeAnyway(user.LowToken());
}

// The thread waits for a system that it is no member of, and meanwhile serves one that it is a member of.
void ParkOutsideWait(HostThread& thread, Waiter& waiter) {
    Context* server = FindAndRetain(thread, nullptr, IsServedInFull);
    if (server == nullptr) server = FindAndRetain(thread, nullptr, [](const Context& /*any*/) { return true; });
    thread.Stacks().BeginCall();
    if (Context* user = FindWithJobsOnStack(thread)) {
        user->Counts().Add(Count::Parks);
        Park(*user, *server, &waiter);
    } else {
        SwitchToLoop(thread, *server, nullptr);
    }
    thread.Stacks().EndCall();
}

Waiter::Home HomeOfWait(Context* context, bool mayServe) {
    HostThread* thread = context != nullptr ? &context->Thread() : mayServe ? HostThread::BeginVisit() : nullptr;
    if (thread == nullptr) return {};
    if (thread->Stacks().IsOnOwn()) return thread->HomeOfCurrentStack(Waiter::Rank::OwnStack);
    const auto isHigh = [](const Activation& each) { return each.GetTraits().Priority() == JobPriority::High; };
    const bool isUrgent =
        thread->Sources().Newest() != nullptr || (context != nullptr && AnyJobOnStack(context->Calls().Top(), isHigh));
    return thread->HomeOfCurrentStack(isUrgent ? Waiter::Rank::Urgent : Waiter::Rank::Other);
}

// Calls `visit` with each of the thread's contexts. `known` is one of them, or null.
template <class Visit>
void ForEachContext(HostThread& thread, Context* known, Visit visit) {
    if (known != nullptr && !thread.IsShared()) return visit(*known);
    thread.Find(nullptr, [&](Context& each) {
        visit(each);
        return false;
    });
}

}  // namespace

void Arrive(HostThread& thread, Context* context) {
    const ThreadStacks& stacks = thread.Stacks();
    ForEachContext(thread, context, [&](Context& each) {
        each.Calls().NoteSwitch(stacks.Room(each.Store().Settings().stackSize), stacks.Current().User() == &each);
    });
    thread.CompleteSwitch();
}

void SwitchStacks(Context& context, Stack& to) {
    HostThread& thread = context.Thread();
    if (context.GetHooks().IsCapturing()) Record(EventKind::SwitchStack, thread.Stacks().Current().Id(), 0, to.Id());
    ForEachContext(thread, &context, [&](const Context& each) {
        if (JobObserver* observer = each.GetHooks().Observer()) observer->OnStackEntered(each.Index(), to.Id());
    });
    thread.Stacks().SwitchTo(to);
}

Stack& FiberFor(Context& context) noexcept {
    Runtime& runtime = context.GetRuntime();
    Stack* fiber = runtime.Fibers().TakeUnused(context.FiberCache());
    if (fiber == nullptr) {
        if (runtime.Fibers().MadeCount() >= runtime.Settings().maxStacks) ReportStackLimit(runtime.Settings());
        fiber = runtime.Fibers().Make();
    }
    if (fiber == nullptr) AbortForLackOfStacks();
    fiber->AssignTo(&context);
    return *fiber;
}

void ServeOnFiber(Context& context) noexcept {
    context.Retain();
    Park(context, context, nullptr);
}

void YieldTo(Context& context, Entry entry) noexcept {
    Waiter self(context.Thread().HomeOfCurrentStack(Waiter::Rank::Other), 0, false);
    context.Thread().Woken().Add(self);
    context.LeaveHandoff({entry, Taking::Singly});
    context.Retain();
    Park(context, context, &self);
}

BlockedCall::BlockedCall(Context* context, uint64_t runtimeId, bool mayServe)
    : m_context(context), m_waiter(HomeOfWait(context, mayServe), runtimeId, context == nullptr) {}

BlockedCall::~BlockedCall() {
    if (m_context == nullptr && m_waiter.GetHome().thread != nullptr) m_waiter.GetHome().thread->EndVisit();
}

void BlockedCall::Block() noexcept {
    if (m_context != nullptr) {
        m_context->Counts().Add(Count::Parks);
        m_context->Retain();
        Park(*m_context, *m_context, &m_waiter);
    } else if (HostThread* thread = m_waiter.GetHome().thread) {
        ParkOutsideWait(*thread, m_waiter);
    } else {
        m_waiter.Done().Wait();
    }
}

}  // namespace chika::jobs::detail
