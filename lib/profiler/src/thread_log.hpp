#pragma once

#include <chika/profiler/detail/capture_cursor.hpp>

#include "event_buffer.hpp"

#include <memory>
#include <mutex>
#include <string>
#include <thread>

namespace chika::profiler::detail {

// One capture, as the threads that record see it.
struct CaptureSetup {
    uint64_t number = 0;  // from 1
    CaptureOptions options;
};

// What one thread is called and what it has recorded. Appending to the buffer takes no lock. All else is under the
// registry's mutex, so that a fork has one lock to hold for any number of threads.
class ThreadLog {
public:
    ThreadLog(uint32_t id, const CaptureSetup& setup, std::mutex& mutex);

    uint32_t Id() const { return m_id; }

    // These take the mutex, and are for the thread itself.
    void Rename(std::string_view name, bool capturing);
    void SetRole(ThreadRole role, bool capturing);
    struct Joined {
        EventBuffer* buffer = nullptr;  // null if that capture is no longer the current one or memory has run out
        bool measuresCpu = false;
    };
    Joined Join(uint64_t captureNumber) noexcept;

    // Takes the mutex, on any thread, but not while a capture starts. If the thread is known or has recorded, adds it
    // with the events after the first `eventsRead`, and advances that.
    void AddTo(CaptureSnapshot& snapshot, const CaptureCursor& clock, uint64_t& eventsRead) const;

    // The rest are for the holder of the mutex.
    bool IsThisThreads() const { return m_thread == std::this_thread::get_id(); }
    // Gets a known thread's buffer ready for a new capture. False if it does not fit in memory.
    bool Prepare();
    uint64_t Recorded() const;
    // By the thread itself. Gives up the buffer and keeps what it held.
    void Exit() noexcept;
    // In a child of fork, which has no such thread. It keeps the buffer, so that a fork copies nothing.
    void LeaveInParent() noexcept;
    bool HasExited() const { return m_exitTicks.has_value(); }
    // After Exit.
    const BufferContents& Remains() const { return m_remains; }

private:
    bool IsKnown() const { return !m_name.empty() || m_role != ThreadRole::Other; }
    bool PrepareBuffer();

    const uint32_t m_id;
    std::thread::id m_thread = std::this_thread::get_id();
    const uint64_t m_bornTicks;
    std::mutex& m_mutex;
    const CaptureSetup& m_setup;
    std::string m_name;
    ThreadRole m_role = ThreadRole::Other;
    uint64_t m_joined = 0;
    std::shared_ptr<EventBuffer> m_buffer;  // only the thread replaces it, since it may be in the middle of an append
    std::shared_ptr<EventBuffer> m_prepared;
    BufferContents m_remains;
    std::optional<uint64_t> m_exitTicks;
};

}  // namespace chika::profiler::detail
