#pragma once

#include "worker/waiter.hpp"

#include <mutex>

namespace chika::jobs::detail {

// One system's jobs on a stack that is parked, and what that stack waits for.
class ParkedStack {
public:
    ParkedStack(const Activation& top, Waiter* waiter) : m_top(&top), m_waiter(waiter) {}

    [[nodiscard]] const Activation& Top() const { return *m_top; }
    [[nodiscard]] Waiter& GetWaiter() const { return *m_waiter; }

private:
    friend class ParkedList;
    friend struct DebuggerLayout;

    const Activation* m_top;
    Waiter* m_waiter;
    ParkedStack* m_older = nullptr;
    ParkedStack* m_newer = nullptr;
};

// The parked stacks of one context. They are listed so that other threads can see who waits for what. Those threads
// look rarely, so the lock is almost never contended.
class ParkedList {
public:
    void Add(ParkedStack& parked) {
        const std::lock_guard lock(m_mutex);
        parked.m_older = m_newest;
        if (m_newest != nullptr) m_newest->m_newer = &parked;
        m_newest = &parked;
        Count(parked, 1);
    }

    void Remove(const ParkedStack& parked) {
        const std::lock_guard lock(m_mutex);
        if (parked.m_older != nullptr) parked.m_older->m_newer = parked.m_newer;
        (parked.m_newer != nullptr ? parked.m_newer->m_older : m_newest) = parked.m_older;
        Count(parked, UINT32_MAX);
    }

    // Only the owner may ask this. The main thread's own stack may be parked with no job on it.
    [[nodiscard]] bool HoldsJobs() const { return m_stacksWithJobs != 0; }
    // For other threads this is a hint.
    [[nodiscard]] uint32_t LockWaiters() const { return m_lockWaiters.load(kRelaxed); }

    // Visits the newest first. No stack can resume during the visit, so its activations stay as they are.
    template <class Visit>
    void ForEach(Visit visit) const {
        const std::lock_guard lock(m_mutex);
        for (const ParkedStack* parked = m_newest; parked != nullptr; parked = parked->m_older) visit(*parked);
    }

private:
    friend struct DebuggerLayout;

    void Count(const ParkedStack& parked, uint32_t change) {
        if (parked.Top().Below() != nullptr) m_stacksWithJobs += change;
        if (parked.GetWaiter().AwaitedLock() != nullptr) m_lockWaiters.store(LockWaiters() + change, kRelaxed);
    }

    uint32_t m_stacksWithJobs = 0;
    std::atomic<uint32_t> m_lockWaiters = 0;
    mutable Mutex m_mutex;
    ParkedStack* m_newest = nullptr;
};

}  // namespace chika::jobs::detail
