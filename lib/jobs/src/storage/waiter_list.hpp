#pragma once

#include "platform/sync.hpp"

#include <cstdint>

namespace chika::jobs::detail {

// What a WaiterList needs of a waiter. The list's lock guards it.
class WaiterLink {
public:
    [[nodiscard]] WaiterLink* Older() const { return m_older; }
    [[nodiscard]] bool IsListed() const { return m_isListed; }

private:
    friend class WaiterList;

    WaiterLink* m_older = nullptr;
    WaiterLink* m_newer = nullptr;
    uint32_t m_generation = 0;  // of the awaited job, since a slot's list may still hold waiters for its last job
    bool m_isListed = false;
};

// A list and its lock in one word, which is empty and unlocked when zeroed.
class WaiterList {
public:
    class Locked {
    public:
        explicit Locked(WaiterList& list) : m_list(list) {
            Backoff backoff;
            uintptr_t word = 0;
            while ((word = list.m_word.exchange(kLocked, kAcquire)) == kLocked) {
                while (list.m_word.load(kRelaxed) == kLocked) backoff.Wait();
            }
            m_newest = reinterpret_cast<WaiterLink*>(word);  // NOLINT(performance-no-int-to-ptr)
        }
        Locked(const Locked&) = delete;
        Locked& operator=(const Locked&) = delete;
        // Pairs with the constructor.
        ~Locked() { m_list.m_word.store(reinterpret_cast<uintptr_t>(m_newest), kRelease); }

        [[nodiscard]] WaiterLink* Newest() const { return m_newest; }

        void Add(WaiterLink& link, uint32_t generation) {
            link.m_older = m_newest;
            link.m_newer = nullptr;
            link.m_generation = generation;
            link.m_isListed = true;
            if (m_newest != nullptr) m_newest->m_newer = &link;
            m_newest = &link;
        }

        void Remove(WaiterLink& link) {
            link.m_isListed = false;
            if (link.m_older != nullptr) link.m_older->m_newer = link.m_newer;
            (link.m_newer != nullptr ? link.m_newer->m_older : m_newest) = link.m_older;
        }

        // Removes the waiters for one job. It returns the oldest, and Older() then leads to the others in turn.
        WaiterLink* Take(uint32_t generation) {
            WaiterLink* taken = nullptr;
            for (WaiterLink *link = m_newest, *next = nullptr; link != nullptr; link = next) {
                next = link->m_older;
                if (link->m_generation != generation) continue;
                Remove(*link);
                link->m_older = taken;
                taken = link;
            }
            return taken;
        }

    private:
        WaiterList& m_list;
        WaiterLink* m_newest;
    };

private:
    static constexpr uintptr_t kLocked = 1;

    Atomic<uintptr_t> m_word;
};

}  // namespace chika::jobs::detail
