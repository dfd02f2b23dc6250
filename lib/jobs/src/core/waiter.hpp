#pragma once

#include "core/frame.hpp"
#include "platform/sync.hpp"
#include "stacks/stack.hpp"

#include <cstdint>
#include <mutex>

namespace chika::jobs::detail {

class HostThread;

// What others may learn of a JobMutex. They are hints.
struct LockInfo {
    uint32_t name = 0;
    std::atomic<uint32_t> holderThread = 0;  // its ThreadIndex
    std::atomic<Entry> holder = 0;           // 0 outside any job
};

// A call that could not return at once. It lives on the waiting stack, and gets its own copy of the result, so the job
// may be released before it wakes.
struct Waiter : WaiterLink {
    enum class Rank : uint8_t { OwnStack, Urgent, Other };

    HostThread* thread = nullptr;  // null for a thread that serves no system, which sleeps on `done`
    Stack* stack = nullptr;
    Rank rank = Rank::Other;
    bool isVisitor = false;  // the thread is neither the main one nor a worker of the awaited job's system
    uint64_t isolationId = 0;
    uint64_t pumpsBegun = 0;

    uint64_t runtimeId = 0;  // of the awaited job or the lock's holder
    Entry awaited = 0;
    const LockInfo* lock = nullptr;

    Waiter* next = nullptr;  // among the woken, or those of one thread that want a lock
    Waiter* last = nullptr;  // in the first of the latter
    Ending ending;
    Signal done;
};

// One system's frames on a stack that is set aside.
struct ParkedStack {
    const Frame* frame;
    const Waiter* waiter;
    ParkedStack* older = nullptr;
    ParkedStack* newer = nullptr;
};

// Those of one context, so that others can see who waits for what. Only they ever contend the lock.
class ParkedList {
public:
    void Add(ParkedStack& parked) {
        const std::lock_guard lock(m_mutex);
        parked.older = m_newest;
        if (m_newest != nullptr) m_newest->newer = &parked;
        m_newest = &parked;
    }

    void Remove(const ParkedStack& parked) {
        const std::lock_guard lock(m_mutex);
        if (parked.older != nullptr) parked.older->newer = parked.newer;
        (parked.newer != nullptr ? parked.newer->older : m_newest) = parked.older;
    }

    // Their frames stay as they are during the visit.
    template <class Visit>
    void ForEach(Visit visit) {
        const std::lock_guard lock(m_mutex);
        for (const ParkedStack* parked = m_newest; parked != nullptr; parked = parked->older) visit(*parked);
    }

private:
    friend struct DebuggerLayout;

    Mutex m_mutex;
    ParkedStack* m_newest = nullptr;
};

// The stacks of one thread that may go on. Any thread adds; only the owner takes, by rank and then oldest first.
class WokenList {
public:
    // Sequentially consistent, like IsEmpty, for the sleep protocol.
    void Add(Waiter& waiter) {
        Waiter* head = m_arrivals.load(kRelaxed);
        do {
            waiter.next = head;
        } while (!m_arrivals.compare_exchange_weak(head, &waiter, kSeqCst, kRelaxed));
    }

    [[nodiscard]] bool HasArrivals() const { return m_arrivals.load(kSeqCst) != nullptr; }
    [[nodiscard]] bool IsEmpty() const { return m_collected == 0 && !HasArrivals(); }
    [[nodiscard]] bool Has(Waiter::Rank rank) {
        Collect();
        return m_queues[static_cast<size_t>(rank)].first != nullptr;
    }

    template <class Predicate>
    Waiter* TakeFirst(Waiter::Rank rank, Predicate wanted) {
        Collect();
        Queue& queue = m_queues[static_cast<size_t>(rank)];
        for (Waiter** link = &queue.first; *link != nullptr; link = &(*link)->next) {
            Waiter* waiter = *link;
            if (!wanted(*waiter)) continue;
            *link = waiter->next;
            if (queue.end == &waiter->next) queue.end = link;
            --m_collected;
            return waiter;
        }
        return nullptr;
    }
    Waiter* TakeFirst(Waiter::Rank rank) {
        return TakeFirst(rank, [](const Waiter& /*any*/) { return true; });
    }

private:
    struct Queue {
        Waiter* first = nullptr;
        Waiter** end = &first;
    };

    void Collect() {
        if (m_arrivals.load(kRelaxed) == nullptr) return;
        Waiter* oldest = nullptr;
        for (Waiter* newest = m_arrivals.exchange(nullptr, kAcquire); newest != nullptr;) {  // pairs with Add
            Waiter* waiter = std::exchange(newest, newest->next);
            waiter->next = std::exchange(oldest, waiter);
        }
        for (; oldest != nullptr; ++m_collected) {
            Queue& queue = m_queues[static_cast<size_t>(oldest->rank)];
            *queue.end = oldest;
            queue.end = &oldest->next;
            oldest = std::exchange(oldest->next, nullptr);
        }
    }

    Atomic<Waiter*> m_arrivals{nullptr};
    size_t m_collected = 0;
    Queue m_queues[3];
};

}  // namespace chika::jobs::detail
