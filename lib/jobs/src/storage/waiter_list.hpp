#pragma once

#include "platform/sync.hpp"

#include <cstdint>

namespace chika::jobs::detail {

struct WaiterLink {
    WaiterLink* older = nullptr;
    WaiterLink* newer = nullptr;
    uint32_t generation = 0;  // a slot's list may still hold those of its last job
    bool isListed = false;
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

        void Add(WaiterLink& link) {
            link.older = m_newest;
            link.newer = nullptr;
            link.isListed = true;
            if (m_newest != nullptr) m_newest->newer = &link;
            m_newest = &link;
        }

        void Remove(WaiterLink& link) {
            link.isListed = false;
            if (link.older != nullptr) link.older->newer = link.newer;
            (link.newer != nullptr ? link.newer->older : m_newest) = link.older;
        }

        // Removes those of one job, and gives them linked through `older`, the oldest first.
        WaiterLink* Take(uint32_t generation) {
            WaiterLink* taken = nullptr;
            for (WaiterLink *link = m_newest, *next = nullptr; link != nullptr; link = next) {
                next = link->older;
                if (link->generation != generation) continue;
                Remove(*link);
                link->older = taken;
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
