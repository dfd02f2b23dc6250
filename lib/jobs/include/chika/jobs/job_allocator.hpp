#pragma once

#include <cstddef>

namespace chika::jobs {

// May be called on any thread, several at once. Null from `allocate` is a refusal. `free` may be null.
struct JobAllocator {
    void* (*allocate)(void* user, size_t bytes, size_t alignment) = nullptr;
    void (*free)(void* user, void* memory, size_t bytes, size_t alignment) = nullptr;
    void* user = nullptr;
};

// For tasks, graphs, and systems that are given none. An empty one restores the global operator new. Call it while no
// other thread uses the library. Memory always goes back to the allocator that gave it.
void SetDefaultAllocator(JobAllocator allocator);
// Never empty.
[[nodiscard]] JobAllocator GetDefaultAllocator();

}  // namespace chika::jobs
