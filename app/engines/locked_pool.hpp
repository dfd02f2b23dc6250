#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace chika::bench {

// The pool that most programs start with: one queue, one mutex, and condition variables.
class LockedPool {
public:
    // Tasks that are waited for together.
    struct Group {
        explicit Group(uint64_t tasks = 0) : unfinished(tasks) {}

        uint64_t unfinished;  // counted before they are pushed
        uint64_t queued = 0;
        std::condition_variable changed;
    };

    // Each worker calls `onStart` first, if that is set, with its number from 1.
    explicit LockedPool(uint32_t workers, void (*onStart)(uint32_t worker) = nullptr);
    ~LockedPool();

    // Adds one to the group's unfinished tasks. Call it before pushing that task.
    void Expect(Group& group);
    void Push(Group& group, std::function<void()> function);
    // While it waits, the caller runs only this group's tasks. Running other tasks could nest waits without limit and
    // overflow the stack.
    void Wait(Group& group);

private:
    struct Task {
        std::function<void()> function;
        Group* group;
    };

    LockedPool() = default;

    void Serve();
    void RunUnlocked(const std::deque<Task>::iterator& position, std::unique_lock<std::mutex>& lock);

    std::mutex m_mutex;
    std::condition_variable m_pushed;
    std::deque<Task> m_queue;
    bool m_stopping = false;              // not a stop_callback, whose destructor can hang with MinGW
    std::vector<std::jthread> m_workers;  // last, so that they end before what they use
};

}  // namespace chika::bench
