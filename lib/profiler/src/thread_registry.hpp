#pragma once

#include "thread_log.hpp"

#include <deque>
#include <memory>
#include <mutex>
#include <vector>

namespace chika::profiler::detail {

// The logs of all living threads, and of those that exited during the current capture.
class ThreadRegistry {
public:
    ThreadLog* Register();
    // Destroys the calling thread's log, unless the capture needs it. It is found by the thread's id, since MinGW frees
    // thread-local storage before it runs the destructors.
    void Retire(bool capturing) noexcept;

    // Forgets the last capture, and returns the number of the new one, or 0 if its buffers do not fit in memory. Not
    // during AddTo.
    uint64_t Prepare(const CaptureOptions& options);
    // Moves the cursor past all that has been recorded.
    void SkipRecorded(CaptureCursor& cursor) const;
    void AddTo(CaptureSnapshot& snapshot, CaptureCursor& cursor) const;

    std::mutex& Mutex() { return m_mutex; }
    // In a child of fork, with the mutex held.
    void LeaveOtherThreadsInParent() noexcept;

private:
    // Exited threads share as many events as this many living ones have. Past a limit the oldest thread goes.
    static constexpr uint64_t kBuffersForExited = 64;
    static constexpr size_t kMaximumExited = 4096;
    // No thread has this id, so a cursor counts the events of forgotten threads under it.
    static constexpr uint32_t kForgottenThreads = 0;

    std::vector<std::shared_ptr<ThreadLog>> AllLogs() const;

    mutable std::mutex m_mutex;
    uint32_t m_lastId = 0;
    CaptureSetup m_setup;
    std::vector<std::shared_ptr<ThreadLog>> m_living;
    std::deque<std::shared_ptr<ThreadLog>> m_exited;
    uint64_t m_exitedEvents = 0;
    uint64_t m_forgottenEvents = 0;
};

}  // namespace chika::profiler::detail
