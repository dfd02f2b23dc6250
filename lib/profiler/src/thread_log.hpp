#pragma once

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

// What one thread is called and what it has recorded. Appending to the buffer takes no lock; all else does.
class ThreadLog {
public:
    ThreadLog(uint32_t id, const CaptureSetup& setup);

    uint32_t Id() const { return m_id; }
    bool IsThisThreads() const { return m_thread == std::this_thread::get_id(); }

    // Any thread. Makes `setup` the current capture, and gets a known thread's buffer ready for it.
    void Prepare(const CaptureSetup& setup);
    // Any thread, but not during Prepare. Adds the thread to the snapshot if it is known or has recorded.
    void AddTo(CaptureSnapshot& snapshot, uint64_t startTicks, double nanosecondsPerTick) const;

    // The rest are for the thread itself.
    void Rename(std::string_view name, bool capturing);
    void SetRole(ThreadRole role, bool capturing);
    // The buffer for that capture, or null if it is no longer the current one or memory has run out.
    EventBuffer* Join(uint64_t captureNumber) noexcept;
    // Gives up the buffer and keeps what it held.
    void Exit() noexcept;
    // After Exit.
    const BufferContents& Remains() const { return m_remains; }

private:
    bool IsKnown() const { return !m_name.empty() || m_role != ThreadRole::Other; }
    void PrepareBuffer();

    const uint32_t m_id;
    const std::thread::id m_thread = std::this_thread::get_id();
    const uint64_t m_bornTicks;
    mutable std::mutex m_mutex;
    std::string m_name;
    ThreadRole m_role = ThreadRole::Other;
    CaptureSetup m_setup;
    uint64_t m_joined = 0;
    std::shared_ptr<EventBuffer> m_buffer;  // only the thread replaces it, since it may be in the middle of an append
    std::shared_ptr<EventBuffer> m_prepared;
    BufferContents m_remains;
    uint64_t m_exitTicks = 0;
};

}  // namespace chika::profiler::detail
