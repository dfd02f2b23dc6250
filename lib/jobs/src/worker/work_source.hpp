#pragma once

#include "stacks/stack.hpp"

#include <atomic>
#include <cstdint>
#include <utility>

namespace chika::jobs::detail {

class Context;

// Tells the scheduling loop what to run, in place of its usual search through the queues. A pump and an isolated wait
// are such sources. While the loop has one, jobs start one at a time, and only when the source says so.
class WorkSource {
public:
    explicit WorkSource(uint64_t id) : m_id(id) {}
    WorkSource(const WorkSource&) = delete;
    WorkSource& operator=(const WorkSource&) = delete;

    // Runs a job, or waits a little. Returns a stack for the loop to switch to, or null if the loop is to go on.
    virtual Stack* TakeTurn(Context& context) = 0;
    // Puts back into the queues any jobs that the source has set aside, because a newer source may need them.
    virtual void Requeue() {}
    // Whether that stack is waiting for the loop to hand back to it, although it is not parked in a wait.
    [[nodiscard]] virtual bool IsCalledFrom(const Stack& /*stack*/) const { return false; }

    // Ids are unique in the process, rise with time, and are never 0.
    static uint64_t NewId() {
        static constinit std::atomic<uint64_t> last = 0;
        return last.fetch_add(1, std::memory_order_relaxed) + 1;
    }
    [[nodiscard]] uint64_t Id() const { return m_id; }
    // The source that was in force before this one, or null.
    [[nodiscard]] WorkSource* Outer() const { return m_outer; }

protected:
    ~WorkSource() = default;

private:
    friend class SourceList;

    uint64_t m_id;
    WorkSource* m_outer = nullptr;
};

// Sources nest, and the newest is in force. They may be on different stacks, and so may end in any order.
class SourceList {
public:
    // Null if there is none.
    [[nodiscard]] WorkSource* Newest() const { return m_newest; }
    void Add(WorkSource& source) { source.m_outer = std::exchange(m_newest, &source); }
    void Remove(const WorkSource& source) {
        WorkSource** link = &m_newest;
        while (*link != &source) link = &(*link)->m_outer;
        *link = source.m_outer;
    }

private:
    WorkSource* m_newest = nullptr;
};

}  // namespace chika::jobs::detail
