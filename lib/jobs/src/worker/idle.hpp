#pragma once

#include "worker/runtime.hpp"

namespace chika::jobs::detail {

struct Found {
    Entry entry = 0;
    Taking taking = Taking::FromQueue;
};

struct Patience {
    bool spins = true;
    bool sleeps = true;
    uint32_t napMicroseconds = 0;  // if not 0, it gives up after sleeping this long

    static Patience OneLook() { return {false, false}; }
};

// Finds work for a thread whose own queues are empty. It tries to steal, spins for a bounded time, and then sleeps. It
// also gives up, with no entry, when one of its stacks is woken or a shutdown needs it.
Found Search(Context& context, Patience patience);

// Sleeps for that long at most, or without limit for 0, and not at all once one of the thread's stacks has been woken.
// New work does not end it.
void Nap(Context& context, uint32_t microseconds);

}  // namespace chika::jobs::detail
