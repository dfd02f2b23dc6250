#pragma once

#include "storage/entry_set.hpp"

namespace chika::jobs::detail {

// The memory of a NeedSearch. A thread keeps one, so that its searches allocate nothing once it is warm.
class SearchMemory {
public:
    explicit SearchMemory(const JobAllocator& allocator)
        : m_needed(allocator), m_visited(allocator), m_lockLinks(allocator), m_untried(allocator), m_path(allocator) {}

private:
    friend class NeedSearch;

    // `from` holds a lock for which the stack of `to` waits.
    struct LockLink {
        Entry from;
        Entry to;
    };
    struct Step {
        Entry node;
        size_t firstUntried;
    };

    EntrySet m_needed;
    EntrySet m_visited;
    Buffer<LockLink> m_lockLinks;  // sorted
    Buffer<Entry> m_untried;
    Buffer<Step> m_path;
};

}  // namespace chika::jobs::detail
