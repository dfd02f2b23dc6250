#pragma once

#include <chika/profiler/detail/capture_cursor.hpp>

#include "recorded_threads.hpp"
#include "thread_log.hpp"

#include <deque>
#include <mutex>
#include <vector>

namespace chika::profiler::detail {

struct CaptureLimits {
    uint64_t eventsPerThread = UINT64_MAX;
    bool ring = false;
    uint64_t bytes = 0;
    bool measuresCpu = false;
};

// The logs of all living threads, and of those that exited during the current capture. It deals blocks out to them, and
// takes the oldest back when they hold too much. One mutex guards it all, so that a fork has one lock to hold.
class ThreadRegistry {
public:
    // These are for the calling thread's own log.
    ThreadLog* Register();
    void Rename(ThreadLog& log, std::string_view name);
    void SetRole(ThreadLog& log, ThreadRole role);
    // Returns nothing if that capture is no longer the current one.
    std::optional<CaptureLimits> Join(ThreadLog& log, uint64_t captureNumber);
    // Returns null if the thread has all the events that it may have, or if memory has run out.
    EventBlock* AddBlock(ThreadLog& log) noexcept;
    // Destroys the log, unless the capture needs it. It is found by the thread's id, since MinGW frees thread-local
    // storage before it runs the destructors.
    void Retire(bool isCapturing) noexcept;

    // Forgets the last capture, and returns the number of the new one.
    uint64_t BeginCapture(const CaptureLimits& limits);
    // Moves the cursor past all that has been recorded.
    void SkipRecorded(CaptureCursor& cursor) const;
    // Returns what was recorded after the cursor, and moves it on. That ends now, or at `stopTicks` unless it is 0.
    RecordedThreads ReadOn(CaptureCursor& cursor, uint64_t stopTicks) const;

    std::mutex& Mutex() { return m_mutex; }
    // In a child of fork, with the mutex held.
    void LeaveOtherThreadsInParent() noexcept;

private:
    // A thread's first block is small, and each is twice the last, so that memory follows what is recorded.
    static constexpr size_t kFewestEventsInBlock = 16;
    static constexpr size_t kMostExited = 65'536;

    void DropOldestBlock(ThreadLog& log);
    void KeepWithinLimit();
    void ForgetOldestExited();

    mutable std::mutex m_mutex;
    uint32_t m_lastId = 0;
    uint64_t m_captureNumber = 0;
    CaptureLimits m_limits;
    uint64_t m_bytes = 0;
    uint64_t m_blocksFilled = 0;
    std::vector<std::unique_ptr<ThreadLog>> m_living;
    std::deque<std::unique_ptr<ThreadLog>> m_exited;  // in the order in which they did
    uint64_t m_forgottenThreads = 0;
    uint64_t m_forgottenEvents = 0;
    uint64_t m_forgottenUntilTicks = 0;
};

}  // namespace chika::profiler::detail
