#pragma once

#include "worker/host_thread.hpp"

#include <cstdint>

namespace chika::jobs::detail {

// The Background jobs that are ready, and the threads that run them. It has a lock of its own: those threads may lose
// their cores for long, and must not hold the frame's queues meanwhile.
//
// Only one thread at a time is being woken or started. That thread calls the next if it leaves jobs behind. So a burst
// of jobs costs the thread that schedules them one system call, and a burst of short ones starts few threads.
class BackgroundQueue {
public:
    // What the caller must do once the lock has been released.
    struct Call {
        HostThread* const wake = nullptr;
        const bool startsThread = false;
        const bool isStranded = false;  // there is no thread, and none can be started
    };

    BackgroundQueue(const JobAllocator& allocator, uint32_t mostThreads)
        : m_mostThreads(mostThreads), m_idle(allocator) {}
    [[nodiscard]] bool Allocate() { return m_idle.Reserve(m_mostThreads); }

    Call Push(Entry entry, JobPriority priority);

    // For a background thread. It returns the next entry, or 0, after which the thread counts as idle and may sleep
    // until it is interrupted. A thread with a parked job leaves new ones to the others if it can, since they may be
    // long.
    Entry Take(Context& context, bool hasParkedJob);
    // For a thread that counts as idle, as it turns to a parked job.
    void StopIdling(Context& context);
    // Call this after Take or StopIdling, so that another thread comes for the jobs that are left.
    Call CallForRest();

    // A thread that was to start has done so, or could not. After a failure no more are started.
    void NoteStart(bool hasSucceeded);
    // Returns one of the entries that are stranded, or 0.
    Entry TakeStranded();

    // Hints.
    [[nodiscard]] bool HasStartedThreads() const { return m_threads.load(kRelaxed) != 0; }
    [[nodiscard]] bool IsAnyThreadBusy() const { return m_threads.load(kRelaxed) != m_idleCount.load(kRelaxed); }

    template <class Visit>
    void Peek(size_t most, Visit visit) {
        if (!HasStartedThreads()) return;
        const std::lock_guard lock(m_mutex);
        for (size_t index = std::min(m_entries.Size(), most); index-- > 0;) visit(m_entries[index].entry);
    }

private:
    struct Idler {
        Context* context;
        bool hasParkedJob;
    };

    Call CallOne();
    void RemoveIdler(const Context& context);
    [[nodiscard]] Idler* FindFreeIdler() const;

    Mutex m_mutex;  // guards all of the rest
    uint32_t m_mostThreads;
    std::atomic<uint32_t> m_threads = 0;
    std::atomic<uint32_t> m_idleCount = 0;
    bool m_isThreadStarting = false;
    const Context* m_called = nullptr;  // the thread that has been woken and has yet to look
    uint64_t m_pushes = 0;
    EntryRing m_entries;  // a heap
    Buffer<Idler> m_idle;
};

}  // namespace chika::jobs::detail
