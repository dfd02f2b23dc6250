#pragma once

#include "core/execute.hpp"

namespace chika::jobs::detail {

struct Found {
    Entry entry = 0;
    bool isStolen = false;
    bool isLow = false;
};

// For a thread with nothing nearby: steals, spins for a bounded time, then sleeps. It gives up, with no entry, when one
// of its stacks is woken or a shutdown needs it.
Found Search(Context& context);

}  // namespace chika::jobs::detail
