#include "wait/parking.hpp"

#include "diagnostics/messages.hpp"
#include "wait/draining.hpp"
#include "wait/fiber_shortage.hpp"
#include "worker/dispatch.hpp"
#include "worker/late_work.hpp"
#include "worker/part_jobs.hpp"
#include "worker/push_entry.hpp"
#include "worker/serving.hpp"

#include <bit>

namespace chika::jobs::detail {
namespace {

Context* FindWithJobsOnStack(HostThread& thread) {
    return thread.Find(nullptr, [](const Context& each) { return each.Calls().HasJobs(); });
}

// Any job on the stack counts, since a Low job may be running in place for a more urgent one beneath it.
bool HoldsUrgentJob(const Activation& top) {
    return AnyJobOnStack(top, [](const Activation& each) {
        return each.GetTraits().Urgency() != JobPriority::Low || each.Job()->GetTraits().IsPromoted();
    });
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

// With no fiber for the scheduling loop, the thread can only go straight to a stack that has been woken. That may be
// the current one.
CHIKA_NOINLINE Stack& ManageWithoutFiber(Context& server) {
    HostThread& thread = server.Thread();
    for (FiberShortage shortage(server);; shortage.Wait()) {
        Stack* woken = shortage.TakeWokenStack();
        if (woken == nullptr && server.HasOwnSource() && thread.Sources().Newest() == nullptr &&
            server.Sources().Newest()->IsCalledFrom(thread.Stacks().Current())) {
            woken = &thread.Stacks().Current();  // a pump just returns
        }
        // Shutdown needs no fiber once the other threads have ended all jobs.
        if (woken == nullptr && server.ExitStack() == &thread.Stacks().Current() && MayLeaveForShutdown(server))
            woken = server.ExitStack();
        if (woken != nullptr) {
            if (const Handoff left = server.TakeHandoff(); left.entry != 0 && left.taking != Taking::InPlace)
                PutBack(server, left.entry);
            server.Release();
            return *woken;
        }
        if (Stack* fiber = FiberFor(server)) return *fiber;
    }
}

void SwitchToLoop(HostThread& thread, Context& server, Context* caller) {
    Stack* next = FiberFor(server);
    if (next == nullptr) next = &ManageWithoutFiber(server);
    if (next == &thread.Stacks().Current()) return;
    FirstFailure* failure = t_thread.ExchangeOutsideFailure(nullptr);
    SwitchStacks(server, *next, true);
    Arrive(thread, caller);
    t_thread.ExchangeOutsideFailure(failure);
}

// Puts away what `user` has on this stack, and then does the same for the next system that has jobs here. After the
// last one it switches to a scheduling loop that serves `server`. When the stack resumes, only the systems that have
// something on it are sure to exist still. `waiter` is null if the loop will hand back without being woken.
void Park(Context& user, Context& server, Waiter* waiter) {
    HostThread& thread = user.Thread();
    // First let go of everything that other threads might need. Usually a job on this stack is the parent that is owed,
    // or one of its children. Only in a destructor's wait can repaying end that parent.
    RepayParent(user);
    user.Calls().PublishPrivateWork();
    QueueOfferedParts(user);
    const bool heldLowToken = static_cast<bool>(user.LowToken());
    ReturnLowToken(user);
    if (user.IsProgramsThread() && &user != &server) user.SetIdle(true);

    const bool isUrgent = waiter != nullptr && (waiter->GetHome().isolationId != 0 || waiter->IsTimed() ||
                                                !user.Calls().HasJobs() || HoldsUrgentJob(user.Calls().Top()));
    if (isUrgent) user.CountUrgentParked(1);
    const uint64_t parkedBefore = user.Calls().ParkedTicks();
    const uint64_t start = user.Calls().HasJobs() && user.Store().Costs().IsOn() ? Ticks() : 0;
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
    if (isUrgent) user.CountUrgentParked(-1);
    user.Calls().SetParkedTicks(parkedBefore + (start != 0 ? std::max(Ticks(), start) - start : 0));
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
    if (context == nullptr && t_thread.OutsideIsolation().id != 0)
        return {.isolationId = t_thread.OutsideIsolation().id};
    HostThread* thread = context != nullptr ? &context->Thread() : mayServe ? HostThread::RetainOwn() : nullptr;
    if (thread == nullptr) return {};
    if (context == nullptr && thread->Find(nullptr, MayBeServed) == nullptr) {
        thread->Release();
        return {};
    }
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

StackBounds PublicBounds(platform::StackBounds bounds) {
    return {std::bit_cast<std::byte*>(bounds.low), std::bit_cast<std::byte*>(bounds.high)};
}

CHIKA_NOINLINE void TellObserverOfSwitch(const Context& context, const Stack& to, bool isParking) {
    // The switch saves the registers a little below this frame.
    constexpr uintptr_t kRoomForSwitch = 2048;
    const ThreadStacks& stacks = context.Thread().Stacks();
    const platform::StackBounds parked{platform::StackPointer() - kRoomForSwitch,
                                       stacks.BoundsOf(stacks.Current()).high};
    context.GetHooks().Observer()->OnStackSwitch(
        {context.Index(), isParking ? PublicBounds(parked) : StackBounds(), PublicBounds(stacks.BoundsOf(to))});
}

}  // namespace

void NoteStack(HostThread& thread, Context* context) {
    const ThreadStacks& stacks = thread.Stacks();
    const platform::StackBounds bounds = stacks.BoundsOf(stacks.Current());
    t_thread.SetCurrentStack(bounds);
    ForEachContext(thread, context, [&](Context& each) {
        each.Calls().NoteSwitch({bounds, each.Store().Settings().stackSize}, stacks.Current().User() == &each);
    });
}

void Arrive(HostThread& thread, Context* context) {
    NoteStack(thread, context);
    ForEachContext(thread, context, [&](const Context& each) {
        if (JobObserver* observer = each.GetHooks().Observer())
            observer->OnStackEntered(each.Index(), thread.Stacks().Current().Id());
    });
    thread.CompleteSwitch();
}

void SwitchStacks(Context& context, Stack& to, bool isParking) {
    HostThread& thread = context.Thread();
    if (context.GetHooks().IsCapturing()) Record(EventKind::SwitchStack, thread.Stacks().Current().Id(), 0, to.Id());
    ForEachContext(thread, &context, [&](const Context& each) {
        if (each.GetHooks().Observer() != nullptr) TellObserverOfSwitch(each, to, isParking);
    });
    if (!isParking) return thread.Stacks().SwitchTo(to);
    const profiler::detail::StackSwitchScope recording;
    thread.Stacks().SwitchTo(to);
}

Stack* FiberFor(Context& context) noexcept {
    if (Stack* own = context.FreeOwnStack()) {
        context.SetFreeOwnStack(nullptr);
        return own;
    }
    Stack* fiber = context.GetRuntime().Fibers().TakeUnused(context.FiberCache());
    if (fiber == nullptr) fiber = MakeFiber(context);
    if (fiber != nullptr) fiber->AssignTo(&context);
    return fiber;
}

void ServeOnFiber(Context& context) noexcept {
    context.Retain();
    Park(context, context, nullptr);
}

void YieldTo(Context& context, Entry entry) noexcept {
    Waiter self(context.Thread().HomeOfCurrentStack(Waiter::Rank::Other), context.GetRuntime().Id(), context.Index(),
                &context.Calls().Top());
    self.NoteWoken();
    context.Thread().Woken().Add(self);
    context.LeaveHandoff({entry, Taking::Singly});
    context.Retain();
    Park(context, context, &self);
}

BlockedCall::BlockedCall(Context* context, uint64_t runtimeId, bool mayServe)
    : m_context(context),
      m_waiter(HomeOfWait(context, mayServe), runtimeId, context != nullptr ? context->Index() : kNoThreadIndex,
               context != nullptr ? &context->Calls().Top() : nullptr) {}

BlockedCall::~BlockedCall() {
    if (m_context == nullptr && m_waiter.GetHome().thread != nullptr) m_waiter.GetHome().thread->Release();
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
