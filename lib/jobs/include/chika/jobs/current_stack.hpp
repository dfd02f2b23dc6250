#pragma once

#include <cstddef>

namespace chika::jobs {

// The addresses from `low` up to `high`. A stack grows downwards from `high`.
struct StackBounds {
    std::byte* low = nullptr;
    std::byte* high = nullptr;
};

// Returns the bounds of the stack that the caller is running on: the thread's own, or a fiber of a job system. A script
// engine can set its check for overflow from it, and a garbage collector can scan it.
StackBounds CurrentStack();

}  // namespace chika::jobs
