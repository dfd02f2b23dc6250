// Leaving a waiting stack as it is, and carrying on with a fiber: see "A Wait, step by step" in PROTOCOL.md.
#pragma once

#include "worker/serving.hpp"

namespace chika::jobs::detail {

// Returns a stack on which the scheduling loop will serve the context, which the caller must have retained. Returns
// null if the operating system has no memory for one.
Stack* FiberFor(Context& context) noexcept;

// Returns a fiber for the next of the thread's other systems that is wanted, or null.
template <class Predicate>
Stack* TurnToOtherSystem(Context& context, Predicate isWanted) {
    Context* other = FindAndRetain(context.Thread(), &context, isWanted);
    Stack* fiber = other != nullptr ? FiberFor(*other) : nullptr;
    if (other != nullptr && fiber == nullptr) other->Release();
    return fiber;
}

// For a scheduling loop on a fiber, whose thread's own stack is free. Returns that stack.
inline Stack* ReturnToOwnStack(Context& context) {
    context.Retain();
    return FiberFor(context);
}

// Runs the scheduling loop on a fiber. It returns when that loop, or a later one, switches back to this stack.
void ServeOnFiber(Context& context) noexcept;

// Steps aside for another job: parks this stack, already woken, while a fiber runs the entry. The caller has taken the
// entry from its queue. With an entry of 0, other woken stacks get their turn.
void YieldTo(Context& context, Entry entry) noexcept;

// Tells the thread's contexts which stack it is on. `context` is one of them, or null.
void NoteStack(HostThread& thread, Context* context);
// The first thing to do on a stack that has just been switched to.
void Arrive(HostThread& thread, Context* context);
// `isParking` says whether the stack that is left still holds anything of the program's.
void SwitchStacks(Context& context, Stack& to, bool isParking);

// The calling thread's wait for something that another thread may end.
class BlockedCall {
public:
    // `context` is the thread's own in the system that it waits on, or null if it is no member of that system. In that
    // case, if `mayServe`, the thread goes on serving the systems that it is a member of, unless it is isolated.
    // Otherwise it sleeps.
    BlockedCall(Context* context, uint64_t runtimeId, bool mayServe = true);
    BlockedCall(const BlockedCall&) = delete;
    BlockedCall& operator=(const BlockedCall&) = delete;
    ~BlockedCall();

    // Put this where the thread that ends the wait will find it, and then call Block.
    [[nodiscard]] Waiter& GetWaiter() { return m_waiter; }
    // Returns after WakeWaiter.
    void Block() noexcept;

private:
    Context* m_context;
    Waiter m_waiter;
};

}  // namespace chika::jobs::detail
