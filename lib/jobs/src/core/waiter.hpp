#pragma once

#include "platform/sync.hpp"
#include "storage/entry.hpp"
#include "storage/outcome.hpp"

#include <cstdint>
#include <exception>
#include <mutex>

namespace chika::jobs::detail {

struct Context;
struct Frame;
struct Stack;

// A call to Wait that could not return at once. It lives on the waiting stack, and gets its own copy of the result, so
// the job may be released before it wakes.
struct Waiter {
    Context* owner = nullptr;  // null for an outside thread, which sleeps on `done`
    Stack* stack = nullptr;
    const Frame* frame = nullptr;
    uint64_t isolationId = 0;
    uint32_t pumpEpoch = 0;
    Entry awaited = 0;
    Waiter* next = nullptr;  // among the woken
    Waiter* olderParked = nullptr;
    Waiter* newerParked = nullptr;

    Outcome outcome = Outcome::Completed;
    std::exception_ptr error;
    std::atomic<uint32_t> done = 0;
};

// All the parked stacks of one thread, for isolated waits to see who waits for what. Only they ever contend the lock.
class ParkedList {
public:
    void Add(Waiter& waiter) {
        const std::lock_guard lock(m_mutex);
        waiter.olderParked = m_newest;
        if (m_newest != nullptr) m_newest->newerParked = &waiter;
        m_newest = &waiter;
    }

    void Remove(const Waiter& waiter) {
        const std::lock_guard lock(m_mutex);
        if (waiter.olderParked != nullptr) waiter.olderParked->newerParked = waiter.newerParked;
        (waiter.newerParked != nullptr ? waiter.newerParked->olderParked : m_newest) = waiter.olderParked;
    }

    // Their frames stay as they are during the visit.
    template <class Visit>
    void ForEach(Visit visit) {
        const std::lock_guard lock(m_mutex);
        for (const Waiter* waiter = m_newest; waiter != nullptr; waiter = waiter->olderParked) visit(*waiter);
    }

private:
    std::mutex m_mutex;
    Waiter* m_newest = nullptr;
};

// The parked stacks of one thread whose jobs have ended. Any thread adds; only the owner takes, oldest first.
class WokenList {
public:
    // Sequentially consistent, like IsEmpty, for the sleep protocol.
    void Add(Waiter& waiter) {
        Waiter* head = m_arrivals.load(kRelaxed);
        do {
            waiter.next = head;
        } while (!m_arrivals.compare_exchange_weak(head, &waiter, kSeqCst, kRelaxed));
    }

    [[nodiscard]] bool IsEmpty() const { return m_first == nullptr && m_arrivals.load(kSeqCst) == nullptr; }

    template <class Predicate>
    Waiter* TakeFirst(Predicate wanted) {
        Collect();
        for (Waiter** link = &m_first; *link != nullptr; link = &(*link)->next) {
            Waiter* waiter = *link;
            if (!wanted(*waiter)) continue;
            *link = waiter->next;
            if (m_end == &waiter->next) m_end = link;
            return waiter;
        }
        return nullptr;
    }

private:
    void Collect() {
        if (m_arrivals.load(kRelaxed) == nullptr) return;
        Waiter* newest = m_arrivals.exchange(nullptr, kAcquire);
        Waiter* reversed = nullptr;
        for (Waiter* waiter = newest; waiter != nullptr;) {
            Waiter* older = waiter->next;
            waiter->next = reversed;
            reversed = waiter;
            waiter = older;
        }
        *m_end = reversed;
        m_end = &newest->next;
    }

    Atomic<Waiter*> m_arrivals{nullptr};
    Waiter* m_first = nullptr;
    Waiter** m_end = &m_first;
};

}  // namespace chika::jobs::detail
