#pragma once

#include <chika/jobs/statistics.hpp>

#include "core/runtime.hpp"

#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <thread>

namespace chika::jobs::detail {

// The context that this thread used last. The id, unlike the pointer, is safe to look at after a Shutdown.
struct Binding {
    uint64_t runtimeId = 0;
    Context* context = nullptr;
};
extern constinit thread_local Binding t_binding;

// Outlives every Runtime of a JobSystem, and leads each calling thread to its context. The main thread and the workers
// pass for one comparison. Any other thread takes a lease, which keeps the runtime alive and lends it a context.
class RuntimeHolder {
public:
    RuntimeHolder();

    // If not, a ScopedContext makes it so.
    [[nodiscard]] bool IsBound() const { return t_binding.runtimeId == m_runtimeId.load(kRelaxed); }

    // These are for the main thread.
    [[nodiscard]] bool Reserve();  // false if it is running or being started
    void Unreserve();
    void Open(std::unique_ptr<Runtime> runtime);
    void AdoptAsMainThread();
    void AwaitVisitors() const;
    void Close();
    [[nodiscard]] uint32_t FirstGeneration() const { return m_firstGeneration; }

    static void BindWorker(Context* context);

    JobHandle Refuse();
    [[nodiscard]] JobSystemStatistics Statistics() const;

private:
    friend class ScopedContext;

    static constexpr uint64_t kClosed = UINT64_MAX;

    struct alignas(kFalseSharingRange) Lease {
        Atomic<uint32_t> turn{0};  // odd while held
    };

    uint32_t TakeLease();
    void ReturnLease(uint32_t lease);

    std::atomic<uint64_t> m_runtimeId = kClosed;
    Atomic<Runtime*> m_open{nullptr};
    std::atomic<std::thread::id> m_mainThread{};
    std::array<Lease, kOutsideContexts> m_leases;

    std::atomic<bool> m_reserved = false;
    std::atomic<uint64_t> m_refusedWhileClosed = 0;
    uint32_t m_firstGeneration;

    mutable std::mutex m_mutex;  // for the two below
    std::unique_ptr<Runtime> m_runtime;
    JobSystemStatistics m_lastStatistics;
};

// Binds the calling thread while it lives. False if the job system is not running.
class ScopedContext {
public:
    explicit ScopedContext(RuntimeHolder& holder);
    ScopedContext(const ScopedContext&) = delete;
    ScopedContext& operator=(const ScopedContext&) = delete;
    ~ScopedContext();

    explicit operator bool() const { return m_context != nullptr; }
    Context& operator*() const { return *m_context; }
    Context* operator->() const { return m_context; }

private:
    static constexpr uint32_t kNoLease = UINT32_MAX;

    RuntimeHolder& m_holder;
    Context* m_context = nullptr;
    uint32_t m_lease = kNoLease;
    Binding m_before;
};

}  // namespace chika::jobs::detail
