#include "engines/locked_pool.hpp"

#include <algorithm>

namespace chika::bench {

// Delegates so that the destructor runs even if a thread cannot start.
LockedPool::LockedPool(uint32_t workers, void (*onStart)(uint32_t)) : LockedPool() {
    for (uint32_t worker = 1; worker <= workers; ++worker) {
        m_workers.emplace_back([this, onStart, worker] {
            if (onStart != nullptr) onStart(worker);
            Serve();
        });
    }
}

LockedPool::~LockedPool() {
    const std::lock_guard lock(m_mutex);
    m_stopping = true;
    m_pushed.notify_all();
}

void LockedPool::Expect(Group& group) {
    const std::lock_guard lock(m_mutex);
    ++group.unfinished;
}

void LockedPool::Push(Group& group, std::function<void()> function) {
    std::unique_lock lock(m_mutex);
    m_queue.push_back({std::move(function), &group});
    ++group.queued;
    group.changed.notify_one();
#ifndef __MINGW32__  // MinGW's condition variable can deadlock if it is notified without the mutex
    lock.unlock();
#endif
    m_pushed.notify_one();
}

void LockedPool::Wait(Group& group) {
    std::unique_lock lock(m_mutex);
    while (group.unfinished > 0) {
        if (group.queued == 0) {
            group.changed.wait(lock);
        } else {
            RunUnlocked(std::ranges::find(m_queue.rbegin(), m_queue.rend(), &group, &Task::group).base() - 1, lock);
        }
    }
}

void LockedPool::Serve() {
    std::unique_lock lock(m_mutex);
    while (!m_stopping) {
        if (m_queue.empty()) {
            m_pushed.wait(lock);
        } else {
            RunUnlocked(m_queue.begin(), lock);
        }
    }
}

void LockedPool::RunUnlocked(const std::deque<Task>::iterator& position, std::unique_lock<std::mutex>& lock) {
    const Task task = std::move(*position);
    m_queue.erase(position);
    --task.group->queued;
    lock.unlock();
    task.function();
    lock.lock();
    if (--task.group->unfinished == 0) task.group->changed.notify_one();
}

}  // namespace chika::bench
