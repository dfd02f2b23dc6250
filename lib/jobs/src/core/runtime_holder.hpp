#pragma once

#include <chika/jobs/statistics.hpp>

#include "core/access.hpp"
#include "core/runtime.hpp"
#include "queues/leases.hpp"

#include <cstdint>

namespace chika::jobs::detail {

// Outlives every Runtime of a JobSystem, and leads each calling thread to its context. The main thread and the workers
// pass for one comparison. Any other thread takes a lease, which keeps the runtime alive and lends it a context.
class RuntimeHolder {
public:
    RuntimeHolder();

    // If not, a ScopedContext makes it so.
    [[nodiscard]] bool IsBound() const { return t_thread.binding.runtimeId == m_runtimeId.load(kRelaxed); }
    // Binds the calling thread if it is the main one or a worker. Null otherwise.
    CHIKA_INLINE Context* BindResident() {
        if (!IsBound()) return FindAndBindResident();
        return t_thread.binding.context->role != Role::Outside ? t_thread.binding.context : nullptr;
    }
    // For the thread that is destroying the JobSystem. Null if it is not running.
    [[nodiscard]] Runtime* Running() const { return m_open.load(kAcquire); }
    [[nodiscard]] uint64_t RuntimeId() const { return m_runtimeId.load(kRelaxed); }

    // These are for the main thread.
    [[nodiscard]] bool Reserve();  // false if it is running or being started
    void Unreserve();
    void Open(Runtime& runtime);
    void AdoptAsMainThread();
    void AwaitVisitors() const { m_leases.AwaitHolders(); }
    // No call reaches the runtime through this holder any more.
    void Close();
    // For a runtime whose threads have stopped.
    void CloseAndDestroy();
    [[nodiscard]] uint32_t FirstGeneration() const { return m_firstGeneration; }

    // The child has none of the runtime's threads, and they may have held its locks, so it is left as it is.
    void CloseInForkedChild();
    [[nodiscard]] bool WasClosedByFork() const { return m_wasClosedByFork.load(kRelaxed); }

    static void BindWorker(Context* context);

    JobHandle Refuse();
    [[nodiscard]] JobSystemStatistics Statistics() const;

    RuntimeHolder* nextOpen = nullptr;  // belongs to process_events

private:
    friend class ScopedContext;
    friend struct DebuggerLayout;

    static constexpr uint64_t kClosed = UINT64_MAX;

    Context* FindAndBindResident();

    std::atomic<uint64_t> m_runtimeId = kClosed;
    Atomic<Runtime*> m_open{nullptr};
    std::atomic<uint64_t> m_mainToken = 0;
    BasicLeases<Sync, kOutsideContexts> m_leases;

    std::atomic<bool> m_reserved = false;
    std::atomic<bool> m_wasClosedByFork = false;
    std::atomic<uint64_t> m_refusedWhileClosed = 0;
    uint32_t m_firstGeneration;

    mutable Mutex m_mutex;  // for the two below
    Runtime* m_counted = nullptr;
    JobSystemStatistics m_lastStatistics;
};

// Binds the calling thread while it lives. False if the job system is not running.
class ScopedContext {
public:
    CHIKA_INLINE explicit ScopedContext(RuntimeHolder& holder) : m_holder(holder), m_context(t_thread.binding.context) {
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
