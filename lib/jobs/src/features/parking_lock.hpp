#pragma once

#include "platform/assert.hpp"
#include "platform/sync.hpp"

#include <cstdint>
#include <utility>

namespace chika::jobs::detail {

// The protocol of a JobMutex: see "Locks" in PROTOCOL.md. It is one word and a list of waiters, and leaves parking and
// waking to its user. A `Node` has the links `next`, `last` and `nextGroup`, and `IsInGroupOf(other)`. A group is the
// waiters that one thread would resume alike.
template <class S, class Node>
class BasicParkingLock {
public:
    BasicParkingLock() { m_word.store(0, kRelaxed); }

    bool TryLock() {
        for (uint32_t seen = m_word.load(kRelaxed); (seen & kLocked) == 0;) {
            if (m_word.compare_exchange_weak(seen, seen | kLocked, kAcquire, kRelaxed)) return true;
        }
        return false;
    }

    // Returns false if the lock has become free. Otherwise the node will be woken, and must then try again.
    bool Enqueue(Node& node) {
        if (!LockList()) return false;
        Node* group = m_groups;
        while (group != nullptr && !node.IsInGroupOf(*group)) group = group->nextGroup;
        if (group == nullptr) {
            node.nextGroup = std::exchange(m_groups, &node);
            node.last = &node;
        } else {
            std::exchange(group->last, &node)->next = &node;
        }
        m_word.store(kLocked | kHasWaiters, kRelease);  // pairs with LockList
        return true;
    }

    // Whoever locks it next may destroy it, so letting go is the last touch. Then it calls `wake` for the first waiter
    // of each group: a stack resumes only on its own thread, which may be busy for long, so every thread gets its
    // chance.
    template <class Wake>
    void Unlock(Wake wake) {
        uint32_t seen = kLocked;
        if (m_word.compare_exchange_strong(seen, 0, kRelease, kRelaxed)) return;  // pairs with TryLock
        CHIKA_ASSERT((seen & kLocked) != 0);
        LockList();
        Node* woken = TakeFirstOfEachGroup();
        m_word.store(m_groups != nullptr ? kHasWaiters : 0, kRelease);  // pairs with TryLock and LockList
        while (woken != nullptr) wake(*std::exchange(woken, woken->next));
    }

private:
    static constexpr uint32_t kLocked = 1;
    static constexpr uint32_t kHasWaiters = 2;
    static constexpr uint32_t kListLocked = 4;  // only while kLocked is set, which cannot be cleared meanwhile

    // Returns false if the lock has become free.
    bool LockList() {
        typename S::Backoff backoff;
        for (uint32_t seen = m_word.load(kRelaxed); (seen & kLocked) != 0; seen = m_word.load(kRelaxed)) {
            if ((seen & kListLocked) == 0 &&
                m_word.compare_exchange_weak(seen, seen | kListLocked, kAcquire, kRelaxed)) {
                return true;
            }
            backoff.Wait();
        }
        return false;
    }

    Node* TakeFirstOfEachGroup() {
        Node* taken = nullptr;
        for (Node* group = std::exchange(m_groups, nullptr); group != nullptr;) {
            Node& first = *std::exchange(group, group->nextGroup);
            if (Node* second = first.next) {
                second->last = first.last;
                second->nextGroup = std::exchange(m_groups, second);
            }
            first.next = std::exchange(taken, &first);
        }
        return taken;
    }

    Node* m_groups = nullptr;
    typename S::template Atomic<uint32_t> m_word;
};

}  // namespace chika::jobs::detail
