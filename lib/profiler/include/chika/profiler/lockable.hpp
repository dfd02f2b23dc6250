#pragma once

#include <chika/profiler/detail/can_record.hpp>
#include <chika/profiler/detail/events.hpp>

#include <cstdint>
#include <string_view>

namespace chika::profiler {
namespace detail {

// Records the use of one lock. A job may be parked between any two calls.
class LockRecorder {
public:
    explicit LockRecorder(std::string_view name) noexcept;
    explicit LockRecorder(uint32_t nameId) noexcept;

    // Call these before and after waiting for a lock that someone else holds.
    void BeginWait() const noexcept { Note(EventKind::LockWaitBegin); }
    void EndWait() const noexcept { Note(EventKind::LockWaitEnd); }
    // Call both of these while the lock is held.
    void Acquired() const noexcept { Note(EventKind::LockAcquire); }
    void Released() const noexcept { Note(EventKind::LockRelease); }

private:
    void Note(EventKind kind) const noexcept {
        if constexpr (kCanRecord) RecordIfCapturing(kind);
    }
    void RecordIfCapturing(EventKind kind) const noexcept;

    uint32_t m_name;
    uint32_t m_number;
};

}  // namespace detail

// Wraps a mutex so that a trace shows, under the given name, who held it and who waited for it. `Mutex` is any type
// with lock, try_lock and unlock.
//
//     chika::profiler::Lockable<std::mutex> visibleLock("Visible list");
//     const std::lock_guard held(visibleLock);
template <class Mutex>
class Lockable {
public:
    explicit Lockable(std::string_view name) : m_recorder(name) {}

    void lock() {
        if (!detail::kCanRecord) return m_mutex.lock();
        if (!m_mutex.try_lock()) {
            m_recorder.BeginWait();
            m_mutex.lock();
            m_recorder.EndWait();
        }
        m_recorder.Acquired();
    }

    [[nodiscard]] bool try_lock() {
        if (!m_mutex.try_lock()) return false;
        m_recorder.Acquired();
        return true;
    }

    void unlock() {
        m_recorder.Released();
        m_mutex.unlock();
    }

private:
    Mutex m_mutex{};
    detail::LockRecorder m_recorder;
};

}  // namespace chika::profiler
