#include "core/parking.hpp"

#include "core/finish.hpp"
#include "core/loop_seam.hpp"
#include "core/low_priority.hpp"
#include "core/messages.hpp"
#include "core/scheduling_loop.hpp"

namespace chika::jobs::detail {
namespace {

constexpr size_t kSparesPerThread = 4;

void SwitchStacks(Context& context, Stack& to) {
    Stack& from = *std::exchange(context.stack, &to);
    to.user = &context;
    context.room = to.room;
    if (context.IsCapturing()) Record(EventKind::SwitchStack, 0, 0, to.id);
    platform::Fiber::Switch(from.fiber, to.fiber);
}

Stack& TakeSpare(Context& context) {
    if (context.spares.empty()) {
        try {
            return context.runtime.stacks.Take();
        } catch (const std::bad_alloc&) {
            AbortForLackOfStacks();
        }
    }
    Stack* stack = context.spares.back();
    context.spares.pop_back();
    return *stack;
}

// A Low job may be running in place for a more urgent one beneath it.
bool HoldsUrgentJob(const Frame& top) {
    for (const Frame* frame = &top; frame->slot != nullptr; frame = frame->below) {
        if (frame->traits.Priority() != JobPriority::Low) return true;
    }
    return false;
}

// Not inlined, so that no thread-local address outlives one use of the stack: the next may be on another thread.
CHIKA_NOINLINE void ServeOnce(Stack& stack) {
    Context& context = *stack.user;
    context.frame = &context.noJob;
    Stack& next = Serve(context);
    // This stack is still running, so it is another one that may go where other threads can take it.
    if (context.spares.size() == kSparesPerThread) {
        context.runtime.stacks.Give(*context.spares.back());
        context.spares.pop_back();
    }
    context.spares.push_back(&stack);
    SwitchStacks(context, next);
}

}  // namespace

void ServeOnSpareStack(Context& context) noexcept {
    // The job on this stack is the parent that is owed, or its child, so this cannot end that parent.
    RepayParent(context);
    ReturnBatches(context);
    const bool heldLowToken = context.holdsLowToken;
    ReturnLowToken(context);
    Frame* frame = context.frame;
    SwitchStacks(context, TakeSpare(context));
    context.frame = frame;
    if (heldLowToken) ReclaimLowToken(context);
}

void Park(Context& context, Waiter& waiter) noexcept {
    context.counts.Add(Count::Parks);
    const uint32_t urgent = HoldsUrgentJob(*context.frame) || waiter.isolationId != 0 ? 1 : 0;
    context.urgentParked.store(context.urgentParked.load(kRelaxed) + urgent, kRelaxed);
    context.parked.Add(waiter);
    ServeOnSpareStack(context);
    context.parked.Remove(waiter);
    if (urgent != 0) context.heldBackSince = 0;
    context.urgentParked.store(context.urgentParked.load(kRelaxed) - urgent, kRelaxed);
}

void WakeWaiter(uint64_t address, Outcome outcome, const std::exception_ptr* error) noexcept {
    Waiter& waiter = *reinterpret_cast<Waiter*>(static_cast<uintptr_t>(address));  // NOLINT(performance-no-int-to-ptr)
    waiter.outcome = outcome;
    if (outcome == Outcome::Failed) waiter.error = *error;
    // The waiter may be gone as soon as it is told.
    Context* owner = waiter.owner;
    if (owner == nullptr) {
        waiter.done.store(1, kRelease);
        platform::WakeAddress(&waiter.done);
        return;
    }
    const bool isolated = waiter.isolationId != 0;
    owner->woken.Add(waiter);
    owner->runtime.sleepers.Wake(owner->index);
    if (isolated) owner->isolatedWake.Post();
}

void RunSpareStack(void* address) noexcept {
    Stack& stack = *static_cast<Stack*>(address);
    stack.room = stack.user->runtime.stacks.RoomBelow(platform::StackPointer());
    stack.user->room = stack.room;
    for (;;) ServeOnce(stack);
}

}  // namespace chika::jobs::detail
