// Setting a waiting stack aside and carrying on with a spare: see "Waiting" in PROTOCOL.md.
#pragma once

#include "core/runtime.hpp"

namespace chika::jobs::detail {

// Runs the scheduling loop on a spare stack. Returns when that loop, or a later one, hands back to this stack.
void ServeOnSpareStack(Context& context) noexcept;

// The same, with this stack already among the woken. The entry, if there is one, has been taken from its queue.
void YieldTo(Context& context, Entry entry) noexcept;

// A stack on which the loop will serve a context that the caller has pinned.
Stack& SpareStackFor(Context& context) noexcept;

// The calling thread's wait for something that another may end.
class BlockedCall {
public:
    // `context` is the thread's own in the system that it waits on, if it is the main thread or a worker there. Any
    // other thread goes on serving the systems that it does belong to, if `mayServe`, and else sleeps.
    BlockedCall(Context* context, uint64_t runtimeId, bool mayServe = true);
    BlockedCall(const BlockedCall&) = delete;
    BlockedCall& operator=(const BlockedCall&) = delete;
    ~BlockedCall();

    // Returns after WakeWaiter. The waiter must be where that will find it.
    void Block() noexcept;

    Waiter waiter;

private:
    Context* m_context;
};

// The waiter may be gone before this returns.
void WakeWaiter(Waiter& waiter) noexcept;

// Where every spare stack begins.
void RunSpareStack(void* address) noexcept;

}  // namespace chika::jobs::detail
