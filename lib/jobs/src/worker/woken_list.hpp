#pragma once

#include "worker/waiter.hpp"

namespace chika::jobs::detail {

// The parked stacks of one thread whose waits are over. Any thread may add one. Only the owner takes them, by rank and
// then oldest first.
class WokenList {
public:
    // This and HasArrivals are sequentially consistent, for the sleep protocol.
    void Add(Waiter& waiter) {
        Waiter* head = m_arrivals.load(kRelaxed);
        do {
            waiter.m_nextWoken = head;
        } while (!m_arrivals.compare_exchange_weak(head, &waiter, kSeqCst, kRelaxed));
    }
    // Whether any have been added since the owner last looked.
    [[nodiscard]] bool HasArrivals() const { return m_arrivals.load(kSeqCst) != nullptr; }

    [[nodiscard]] bool IsEmpty() const { return m_collected == 0 && !HasArrivals(); }
    [[nodiscard]] bool Has(Waiter::Rank rank) {
        Collect();
        return m_queues[static_cast<size_t>(rank)].first != nullptr;
    }

    // Returns the stack of the first waiter of that rank that is wanted, or null.
    template <class Predicate>
    Stack* TakeFirst(Waiter::Rank rank, Predicate isWanted) {
        Collect();
        Queue& queue = m_queues[static_cast<size_t>(rank)];
        for (Waiter** link = &queue.first; *link != nullptr; link = &(*link)->m_nextWoken) {
            Waiter* waiter = *link;
            if (!isWanted(*waiter)) continue;
            *link = waiter->m_nextWoken;
            if (queue.end == &waiter->m_nextWoken) queue.end = link;
            --m_collected;
            return waiter->GetHome().stack;
        }
        return nullptr;
    }
    Stack* TakeFirst(Waiter::Rank rank) {
        return TakeFirst(rank, [](const Waiter& /*any*/) { return true; });
    }
    // The same for any rank.
    template <class Predicate>
    Stack* TakeFirst(Predicate isWanted) {
        for (const auto rank : {Waiter::Rank::OwnStack, Waiter::Rank::Urgent, Waiter::Rank::Other}) {
            if (Stack* stack = TakeFirst(rank, isWanted)) return stack;
        }
        return nullptr;
    }

private:
    struct Queue {
        Waiter* first = nullptr;
        Waiter** end = &first;
    };

    // Moves the arrivals, which are newest first, to the owner's queues.
    void Collect() {
        if (m_arrivals.load(kRelaxed) == nullptr) return;
        Waiter* oldest = nullptr;
        for (Waiter* newest = m_arrivals.exchange(nullptr, kAcquire); newest != nullptr;) {  // pairs with Add
            Waiter* waiter = std::exchange(newest, newest->m_nextWoken);
            waiter->m_nextWoken = std::exchange(oldest, waiter);
        }
        for (; oldest != nullptr; ++m_collected) {
            Queue& queue = m_queues[static_cast<size_t>(oldest->GetHome().rank)];
            *queue.end = oldest;
            queue.end = &oldest->m_nextWoken;
            oldest = std::exchange(oldest->m_nextWoken, nullptr);
        }
    }

    Atomic<Waiter*> m_arrivals{nullptr};
    size_t m_collected = 0;
    Queue m_queues[3];
};

}  // namespace chika::jobs::detail
