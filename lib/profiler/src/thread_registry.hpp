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

// Owns the logs of all running threads, and of those that exited during the current capture. It allocates their event
// blocks, and frees the oldest blocks when the memory limit is exceeded. A single mutex guards everything, so that the
// fork handlers have only one to lock.
class ThreadRegistry {
public:
    // These are for the calling thread's own log.
    ThreadLog* Register();
    void Rename(ThreadLog& log, std::string_view name);
    void SetRole(ThreadLog& log, ThreadRole role);
    // Returns nothing if that capture is no longer the current one.
    std::optional<CaptureLimits> Join(ThreadLog& log, uint64_t captureNumber);
    // Returns null if the thread has reached its limit of events, or if memory has run out.
    EventBlock* AddBlock(ThreadLog& log) noexcept;
    // Destroys the calling thread's log, unless the capture still needs it. The log is looked up by the thread's id,
    // because MinGW frees thread-local storage before it runs the destructors.
    void Retire(bool isCapturing) noexcept;

    // Forgets the last capture, and returns the number of the new one.
    uint64_t BeginCapture(const CaptureLimits& limits);
    // Moves the cursor past all that has been recorded.
    void SkipRecorded(CaptureCursor& cursor) const;
    // Returns the events after the cursor, and advances it. They end at `stopTicks`, or at the present moment if that
    // is 0.
    RecordedThreads ReadOn(CaptureCursor& cursor, uint64_t stopTicks) const;

    std::mutex& Mutex() { return m_mutex; }
    // Marks all other threads as exited. Call it in the child after a fork, with the mutex held.
    void LeaveOtherThreadsInParent() noexcept;

private:
    // A thread's first block is small, and later ones double in size, so that memory use is proportional to what is
    // recorded.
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
    std::deque<std::unique_ptr<ThreadLog>> m_exited;  // in the order in which they exited
    uint64_t m_forgottenThreads = 0;
    uint64_t m_forgottenEvents = 0;
    uint64_t m_forgottenUntilTicks = 0;
};

}  // namespace chika::profiler::detail
