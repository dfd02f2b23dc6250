#pragma once

#include <chika/jobs/statistics.hpp>

#include "job/access.hpp"
#include "queues/leases.hpp"
#include "system/process_events.hpp"
#include "system/system.hpp"

#include <cstdint>

namespace chika::jobs::detail {

// The part of a JobSystem that outlives each of its runs. It leads a calling thread to its context. The main thread and
// the workers get there with one comparison. Any other thread takes a lease, which keeps the runtime alive for the call
// and comes with a context to borrow.
class RuntimeHolder final : public ForkListener {
public:
    RuntimeHolder();

    // Whether t_thread.BoundContext() is the calling thread's context in this system. A ScopedContext makes it so.
    [[nodiscard]] bool IsBound() const { return t_thread.Current().IsFor(m_runtimeId.load(kRelaxed)); }
    // Binds the calling thread and returns its context, if it is the main thread or a worker. Otherwise returns null.
    CHIKA_INLINE Context* BindMember() {
        if (!IsBound()) return FindAndBindMember();
        return t_thread.BoundContext()->GetRole() != Role::Outside ? t_thread.BoundContext() : nullptr;
    }
    // Null if the system is not running. Only the thread that stops the system can rely on the pointer.
    [[nodiscard]] System* Running() const { return m_open.load(kAcquire); }
    [[nodiscard]] uint64_t RuntimeId() const { return m_runtimeId.load(kRelaxed); }

    // The next ones are for the main thread. Reserve returns false if the system is running or being started.
    [[nodiscard]] bool Reserve();
    void Unreserve();
    void Open(System& runtime);
    // Makes this the holder of the system's stand-in, through which only the system's own threads reach it.
    void OpenToMembers(System& system);
    void AdoptAsMainThread(System& system);
    // Returns once each outside thread that now holds a lease has given it back.
    template <class Meanwhile>
    void AwaitOutsideCalls(Meanwhile meanwhile) const {
        m_leases.AwaitHolders(meanwhile);
    }
    // After this, no call reaches the runtime through this holder.
    void Close();
    // For a runtime whose threads have stopped.
    void CloseAndDestroy();
    [[nodiscard]] uint32_t FirstGeneration() const { return m_firstGeneration; }

    // The runtime's threads may have held its locks at the fork, so the child leaves it alone and just forgets it.
    void OnForkedChild() override;
    [[nodiscard]] bool WasClosedByFork() const { return m_wasClosedByFork.load(kRelaxed); }

    // Refuses a job because the system is not running.
    JobHandle Refuse(Label label = {});
    [[nodiscard]] JobSystemStatistics Statistics() const;

private:
    friend class ScopedContext;
    friend struct DebuggerLayout;

    static constexpr uint64_t kClosed = UINT64_MAX;

    Context* FindAndBindMember();

    std::atomic<uint64_t> m_runtimeId = kClosed;
    Atomic<System*> m_open{nullptr};
    std::atomic<uint64_t> m_mainToken = 0;
    Context* m_mainContext = nullptr;  // only the thread with that token reads it
    BasicLeases<Sync, kOutsideContexts> m_leases;

    std::atomic<bool> m_reserved = false;
    std::atomic<bool> m_wasClosedByFork = false;
    std::atomic<uint64_t> m_refusedWhileClosed = 0;
    uint32_t m_firstGeneration;

    mutable Mutex m_mutex;  // guards the two below
    Runtime* m_counted = nullptr;
    JobSystemStatistics m_lastStatistics;
};

// Binds the calling thread to a context while it lives, with a lease if the thread needs one. It converts to false if
// the job system is not running.
class ScopedContext {
public:
    CHIKA_INLINE explicit ScopedContext(RuntimeHolder& holder) : m_holder(holder), m_context(t_thread.BoundContext()) {
        if (!holder.IsBound()) Bind();
    }
    explicit ScopedContext(const JobSystem& jobs) : ScopedContext(Access::HolderOf(jobs)) {}
    ScopedContext(const ScopedContext&) = delete;
    ScopedContext& operator=(const ScopedContext&) = delete;
    CHIKA_INLINE ~ScopedContext() {
        if (m_lease != kNoLease) ReturnLease();
    }

    explicit operator bool() const { return m_context != nullptr; }
    Context& operator*() const { return *m_context; }
    Context* operator->() const { return m_context; }

private:
    static constexpr uint32_t kNoLease = UINT32_MAX;

    void Bind();
    void ReturnLease();

    RuntimeHolder& m_holder;
    Context* m_context;
    uint32_t m_lease = kNoLease;
    Binding m_before;
};

}  // namespace chika::jobs::detail
