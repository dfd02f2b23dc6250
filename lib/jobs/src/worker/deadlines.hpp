#pragma once

#include "platform/steady_clock.hpp"
#include "worker/waiter.hpp"

#include <algorithm>

namespace chika::jobs::detail {

// The timed waits that are parked on one thread, the earliest first. Only that thread uses the list.
class Deadlines {
public:
    // It is in the list from its construction until it is destroyed or taken.
    class Deadline {
    public:
        Deadline(Deadlines& list, Waiter& waiter, uint64_t timeout)
            : m_list(list), m_waiter(waiter), m_ticks(list.m_clock.Now() + timeout) {
            Deadline** link = &list.m_first;
            while (*link != nullptr && (*link)->m_ticks < m_ticks) link = &(*link)->m_next;
            m_next = std::exchange(*link, this);
        }
        Deadline(const Deadline&) = delete;
        Deadline& operator=(const Deadline&) = delete;
        ~Deadline() {
            Deadline** link = &m_list.m_first;
            while (*link != nullptr && *link != this) link = &(*link)->m_next;
            if (*link == this) *link = m_next;
        }

    private:
        friend class Deadlines;

        Deadlines& m_list;
        Waiter& m_waiter;
        uint64_t m_ticks;
        Deadline* m_next;
    };

    [[nodiscard]] bool IsEmpty() const { return m_first == nullptr; }
    [[nodiscard]] CHIKA_INLINE bool IsAnyDue() const { return !IsEmpty() && m_clock.Now() >= m_first->m_ticks; }
    // These two are for a list that is not empty.
    [[nodiscard]] uint64_t TicksUntilEarliest() const {
        return m_first->m_ticks - std::min(m_first->m_ticks, m_clock.Now());
    }
    Waiter& TakeEarliest() { return std::exchange(m_first, m_first->m_next)->m_waiter; }

private:
    Deadline* m_first = nullptr;
    mutable SteadyClock m_clock;
};

}  // namespace chika::jobs::detail
