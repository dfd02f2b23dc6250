#include "core/parking.hpp"

#include "core/finish.hpp"
#include "core/isolation.hpp"
#include "core/loop_seam.hpp"
#include "core/low_priority.hpp"
#include "core/messages.hpp"
#include "core/scheduling_loop.hpp"
#include "core/taken_parts.hpp"

namespace chika::jobs::detail {
namespace {

// The first thing on a stack that has just been switched to. `context` is null for a visitor that has no frames here.
void Arrive(HostThread& thread, Context* context) {
    const auto measureRoom = [&](Context& each) {
        each.room = thread.stacks.Room(each.runtime.settings.stackSize);
        return false;
    };
    if (context == nullptr || thread.IsShared()) {
        thread.Find(nullptr, measureRoom);
    } else {
        measureRoom(*context);
    }
    if (Context* left = std::exchange(thread.toUnpin, nullptr)) left->Unpin();
}

void SwitchStacks(Context& context, Stack& to) {
    NoteStackSwitch(context, to);
    context.thread->stacks.SwitchTo(to);
}

Context* FindWithFrames(HostThread& thread) {
    return thread.Find(nullptr, [](const Context& each) { return each.HasFrames(); });
}

// A Low job may be running in place for a more urgent one beneath it.
bool HoldsUrgentJob(const Frame& top) {
    return AnyJobOnStack(top, [](const Frame& frame) { return frame.traits.Priority() != JobPriority::Low; });
}

void Switch(HostThread& thread, Context& server, Context* caller) {
    FirstFailure* failure = std::exchange(t_thread.failureWithoutFrame, nullptr);
    SwitchStacks(server, SpareStackFor(server));
    Arrive(thread, caller);
    t_thread.failureWithoutFrame = failure;
}

// Puts away what `user` has on this stack, then does so for the next system that has frames here, and at last switches
// to a loop that serves `server`. Only the systems that have something here are sure to exist when it comes back.
void SetAside(Context& user, Context& server, const Waiter* waiter) {
    HostThread& thread = *user.thread;
    // A job on this stack is the parent that is owed, or its child, so this cannot end that parent.
    RepayParent(user);
    ReturnBatches(user);
    QueueOfferedParts(user);
    const bool heldLowToken = static_cast<bool>(user.lowToken);
    ReturnLowToken(user);
    if (user.role == Role::Main && &user != &server) user.idle.store(true, kRelaxed);

    const bool isUrgent = waiter != nullptr && (waiter->isolationId != 0 || HoldsUrgentJob(*user.frame));
    if (isUrgent) user.holdBack.AddUrgent();
    ParkedStack parked{user.frame, waiter};
    if (waiter != nullptr) user.parked.Add(parked);
    NotePark(user);
    Frame* frame = std::exchange(user.frame, &user.noJob);

    if (Context* next = thread.IsShared() ? FindWithFrames(thread) : nullptr) {
        SetAside(*next, server, waiter);
    } else {
        Switch(thread, server, &user);
    }

    user.frame = frame;
    NoteResume(user);
    if (waiter != nullptr) user.parked.Remove(parked);
    if (isUrgent) user.holdBack.RemoveUrgent();
    if (heldLowToken) user.runtime.lowTokens.TakeAnyway(user.lowToken);
}

void ParkVisitor(HostThread& thread, const Waiter& waiter) {
    const auto pinIf = [](auto wanted) {
        return [wanted](Context& each) {
            if (wanted(each)) each.Pin();
            return wanted(each);
        };
    };
    Context* server = thread.Find(nullptr, pinIf(IsServedInFull));
    if (server == nullptr) server = thread.Find(nullptr, pinIf([](const Context& /*any*/) { return true; }));
    thread.stacks.BeginCall();
    if (Context* user = FindWithFrames(thread)) {
        user->counts.Add(Count::Parks);
        SetAside(*user, *server, &waiter);
    } else {
        Switch(thread, *server, nullptr);
    }
    thread.stacks.EndCall();
}

// Not inlined, so that no thread-local address outlives one use of the stack: the next may be on another thread.
CHIKA_NOINLINE void ServeOnce(Stack& stack) {
    Context& context = *static_cast<Context*>(stack.user);
    HostThread& thread = *context.thread;
    CHIKA_ASSERT(&thread.stacks.Current() == &stack && !context.HasFrames() && context.IsPinned());
    Arrive(thread, &context);
    thread.stacks.InstallOwnModes();
    const bool isMain = context.role == Role::Main;
    if (isMain) context.idle.store(false, kRelaxed);

    Stack& next = Serve(context);

    CHIKA_ASSERT(context.owed.Parent() == nullptr && !context.lowToken);
    if (isMain && (thread.IsShared() || context.openCalls.load(kRelaxed) == 0)) context.idle.store(true, kRelaxed);
    context.runtime.stacks.Give(context.spareStacks, stack);
    thread.toUnpin = &context;
    SwitchStacks(context, next);
}

}  // namespace

Stack& SpareStackFor(Context& context) noexcept {
    Runtime& runtime = context.runtime;
    Stack* stack = runtime.stacks.TakeUnused(context.spareStacks);
    if (stack == nullptr) {
        if (runtime.stacks.MadeCount() >= runtime.settings.maxStacks) ReportStackLimit(runtime.settings);
        stack = runtime.stacks.Make();
    }
    if (stack == nullptr) AbortForLackOfStacks();
    stack->user = &context;
    return *stack;
}

void ServeOnSpareStack(Context& context) noexcept {
    context.Pin();
    SetAside(context, context, nullptr);
}

void YieldTo(Context& context, Entry entry) noexcept {
    Waiter self;
    self.stack = &context.thread->stacks.Current();
    self.pumpsBegun = context.thread->pumpsBegun;
    context.thread->woken.Add(self);
    context.handoff = {entry, Taking::Singly};
    context.Pin();
    SetAside(context, context, &self);
}

BlockedCall::BlockedCall(Context* context, uint64_t runtimeId, bool mayServe) : m_context(context) {
    waiter.runtimeId = runtimeId;
    waiter.isVisitor = context == nullptr;
    waiter.thread = context != nullptr ? context->thread : mayServe ? HostThread::BeginVisit() : nullptr;
    if (waiter.thread == nullptr) return;
    HostThread& thread = *waiter.thread;
    waiter.stack = &thread.stacks.Current();
    waiter.pumpsBegun = thread.pumpsBegun;
    waiter.isolationId = thread.isolation != nullptr ? thread.isolation->id : 0;
    const auto isHigh = [](const Frame& frame) { return frame.traits.Priority() == JobPriority::High; };
    if (thread.stacks.IsOnOwn()) {
        waiter.rank = Waiter::Rank::OwnStack;
    } else if (waiter.isolationId != 0 || (context != nullptr && AnyJobOnStack(*context->frame, isHigh))) {
        waiter.rank = Waiter::Rank::Urgent;
    }
}

BlockedCall::~BlockedCall() {
    if (m_context == nullptr && waiter.thread != nullptr) waiter.thread->EndVisit();
}

void BlockedCall::Block() noexcept {
    if (m_context != nullptr) {
        m_context->counts.Add(Count::Parks);
        m_context->Pin();
        SetAside(*m_context, *m_context, &waiter);
    } else if (waiter.thread != nullptr) {
        ParkVisitor(*waiter.thread, waiter);
    } else {
        waiter.done.Wait();
    }
}

void WakeWaiter(Waiter& waiter) noexcept {
    if (waiter.thread != nullptr) {
        waiter.thread->Wake(waiter);
    } else {
        waiter.done.Post();
    }
}

void RunSpareStack(void* address) noexcept {
    for (;;) ServeOnce(*static_cast<Stack*>(address));
}

}  // namespace chika::jobs::detail
