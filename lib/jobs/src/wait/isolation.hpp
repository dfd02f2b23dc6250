// Isolation is a mode of the scheduling loop in which it runs only what the isolated waits need. Jobs keep no links to
// their prerequisites or children, so it looks through the queues for jobs from which an awaited one can be reached.
#pragma once

#include "storage/entry_set.hpp"
#include "worker/runtime.hpp"

namespace chika::jobs::detail {

// In force on its thread, for every system that the thread serves, while it lives.
struct Isolation final : WorkSource {
    explicit Isolation(Context& owner);
    ~Isolation();
    Stack* TakeTurn(Context& served) override;

    Context& context;
    const Activation* frame;
    uint32_t depth;
    Waiter* waiter = nullptr;  // of the WaitIsolated itself, which may be made to give up

    EntrySet needed;    // the awaited jobs, and those known to lead to one
    EntrySet unneeded;  // as of when they were looked at: edges are added, so a look that finds nothing forgets them
    Buffer<Entry> runnable;
    uint64_t runnableIn = 0;  // a runtime's id
    uint32_t fruitlessLooks = 0;

    uint64_t progressSeen = 0;
    uint64_t stuckSince = 0;
};

// Null if the thread is in no isolated wait. No other kind of source applies to a whole thread.
inline Isolation* IsolationOf(const Context& context) {
    return static_cast<Isolation*>(context.Thread().Sources().Newest());
}

}  // namespace chika::jobs::detail
