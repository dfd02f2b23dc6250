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

    // Forgets the last capture, and returns the number of the new one. Not during AddTo.
    uint64_t Prepare(const CaptureOptions& options);
    void AddTo(CaptureSnapshot& snapshot, uint64_t startTicks, double nanosecondsPerTick) const;

private:
    // Exited threads share as many events as this many living ones have. Past a limit the oldest thread goes.
    static constexpr uint64_t kBuffersForExited = 64;
    static constexpr size_t kMaximumExited = 4096;

    mutable std::mutex m_mutex;
    uint32_t m_lastId = 0;
    CaptureSetup m_setup;
    std::vector<std::shared_ptr<ThreadLog>> m_living;
    std::deque<std::shared_ptr<ThreadLog>> m_exited;
    uint64_t m_exitedEvents = 0;
    uint64_t m_forgottenEvents = 0;
};

}  // namespace chika::profiler::detail
