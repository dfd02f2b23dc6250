// Isolation is a mode of the scheduling loop in which it runs only what the isolated waits need. Jobs keep no links to
// their prerequisites or children, so it looks through the queues for jobs from which an awaited one can be reached.
#pragma once

#include "core/runtime.hpp"
#include "storage/entry_set.hpp"

namespace chika::jobs::detail {

// In force on its thread, for every system that the thread serves, while it lives.
struct Isolation {
    explicit Isolation(Context& owner);
    Isolation(const Isolation&) = delete;
    Isolation& operator=(const Isolation&) = delete;
    ~Isolation();

    Context& context;
    const Frame* frame;
    Isolation* outer;
    uint64_t id;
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

// One turn of the loop. Null if it is to go on.
Stack* StepIsolated(Context& context);

}  // namespace chika::jobs::detail
