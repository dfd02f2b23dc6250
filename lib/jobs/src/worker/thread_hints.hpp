#pragma once

#include "platform/sync.hpp"
#include "storage/entry.hpp"

#include <cstdint>

namespace chika::jobs::detail {

// What a thread tells the others about itself. Only that thread writes these, and they may be out of date when read.
class ThreadHints {
public:
    // The main thread also counts as idle while it runs the program's own code, and so does an outside thread's
    // context between calls. The two pair with each other: whoever sees a thread idle sees the work that it queued.
    [[nodiscard]] bool IsIdle() const { return m_isIdle.load(kAcquire); }
    void SetIdle(bool isIdle) { m_isIdle.store(isIdle, kRelease); }

    // How many of the thread's parked stacks hold work that should resume promptly.
    [[nodiscard]] uint32_t UrgentParked() const { return m_urgentParked.load(kRelaxed); }
    void SetUrgentParked(uint32_t count) { m_urgentParked.store(count, kRelaxed); }

    // The loop that the thread is working on, or 0. The stall watch uses it to tell whose progress is the loop's.
    [[nodiscard]] Entry Loop() const { return m_loop.load(kRelaxed); }
    void SetLoop(Entry loop) { m_loop.store(loop, kRelaxed); }

    // How many isolations the thread has open in this system.
    [[nodiscard]] uint32_t Isolations() const { return m_isolations.load(kRelaxed); }
    void AddIsolations(int32_t change) { m_isolations.store(Isolations() + static_cast<uint32_t>(change), kRelaxed); }

    // Whether it is idle because it may not run what is queued, or has no fiber to run it on.
    [[nodiscard]] bool IsRestricted() const { return m_isRestricted.load(kRelaxed); }
    // Whether it has shown that it cannot go on for as long as Runtime::Progress has this value.
    [[nodiscard]] bool IsStuckAt(uint64_t progress) const { return m_stuckAt.load(kAcquire) == progress + 1; }
    void SetRestricted() { m_isRestricted.store(true, kRelaxed); }
    void SetStuckAt(uint64_t progress) { m_stuckAt.store(progress + 1, kRelease); }
    void ClearRestriction() {
        m_isRestricted.store(false, kRelaxed);
        m_stuckAt.store(0, kRelease);
    }

private:
    std::atomic<bool> m_isIdle = true;
    std::atomic<bool> m_isRestricted = false;
    std::atomic<uint32_t> m_isolations = 0;
    std::atomic<uint32_t> m_urgentParked = 0;
    std::atomic<uint64_t> m_stuckAt = 0;
    std::atomic<Entry> m_loop = 0;
};

}  // namespace chika::jobs::detail
