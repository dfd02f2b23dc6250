// Isolation is a mode of the scheduling loop in which it runs only what the isolated waits need. Jobs keep no links to
// their prerequisites or children, so it looks through the queues for jobs from which an awaited one can be reached.
#pragma once

#include "core/runtime.hpp"

#include <unordered_set>
#include <vector>

namespace chika::jobs::detail {

// In force on its thread while it lives.
struct Isolation {
    explicit Isolation(Context& owner);
    Isolation(const Isolation&) = delete;
    Isolation& operator=(const Isolation&) = delete;
    ~Isolation();

    Context& context;
    Isolation* outer;
    uint64_t id;
    std::unordered_set<Entry> needed;  // the awaited jobs, and those known to lead to one
    std::vector<Entry> runnable;
    uint32_t fruitlessLooks = 0;
};

// One turn of the loop. Null if it is to go on.
Stack* StepIsolated(Context& context);

}  // namespace chika::jobs::detail
