#pragma once

#include "queues/shared_queues.hpp"
#include "queues/sleepers.hpp"
#include "worker/context.hpp"
#include "worker/host_thread.hpp"

#include <algorithm>
#include <cstdint>
#include <span>

namespace chika::jobs::detail {

constexpr uint32_t kOutsideContexts = 16;

// What a job system's threads share, from one Initialize to the next Shutdown: its jobs, and the means to find work.
class Runtime : public JobStore {
public:
    // Every fiber begins in `fiberEntry`.
    Runtime(JobSystemCreateInfo settings, const Tuning& tuning, uint32_t firstGeneration, void (*fiberEntry)(void*));
    // The rest of construction. Returns false if memory was refused.
    [[nodiscard]] bool Allocate();

    // Unique in the process.
    [[nodiscard]] uint64_t Id() const { return m_id; }
    [[nodiscard]] uint32_t WorkerCount() const { return m_workerCount; }
    // Whether the threads outnumber the CPUs, so that spinning may keep the awaited thread from running.
    [[nodiscard]] bool IsOversubscribed() const { return m_isOversubscribed; }
    [[nodiscard]] uint64_t TicksPerMicrosecond() const { return m_ticksPerMicrosecond; }
    [[nodiscard]] uint64_t TicksIn(uint64_t nanoseconds) const { return nanoseconds * m_ticksPerMicrosecond / 1000; }

    [[nodiscard]] Context& ContextAt(size_t index) const { return m_contexts[index]; }
    [[nodiscard]] Context& Main() const { return m_contexts[0]; }
    [[nodiscard]] std::span<Context> Workers() const { return {m_contexts.begin() + 1, m_workerCount}; }
    // The contexts whose deques may hold work: the main thread's, the workers', and the outside ones that were used.
    [[nodiscard]] std::span<Context> ContextsInUse() const {
        return {m_contexts.begin(), size_t{1} + m_workerCount + OutsideContextsInUse()};
    }
    [[nodiscard]] uint32_t OutsideContextsInUse() const { return m_outsideInUse.load(kSeqCst); }
    // Returns the context that goes with an outside thread's lease.
    Context& UseOutsideContext(uint32_t lease);

    [[nodiscard]] SharedQueues& Queues() const { return m_queues; }
    [[nodiscard]] Sleepers& GetSleepers() const { return m_sleepers; }
    [[nodiscard]] LowTokens& GetLowTokens() const { return m_lowTokens; }
    [[nodiscard]] FiberPool& Fibers() { return m_fibers; }
    // The memory of all the threads' deques.
    [[nodiscard]] std::span<const WorkDeque::Cell> DequeCells() const {
        return {&m_dequeCells[0], m_dequeCells.Size()};
    }

    // Room for the entries that the main thread's pumps set aside. It is here so that each pump need not map its own.
    [[nodiscard]] EntryRing& DeferredByPump() { return m_deferredByPump; }

    // Until the first Low job is queued, no thread looks for any. These are part of the sleep protocol.
    [[nodiscard]] bool HasHadLowJobs() const { return m_hasHadLowJobs.load(kSeqCst); }
    void NoteLowJob() {
        if (!HasHadLowJobs()) m_hasHadLowJobs.store(true, kSeqCst);
    }

    // Whether any thread is in an isolation. Every thread with a parked job must then take care: see wait/helping.hpp.
    [[nodiscard]] bool HasOpenIsolation() const { return m_openIsolations.load(kRelaxed) != 0; }
    void AddOpenIsolations(int32_t change) { m_openIsolations.fetch_add(change, kSeqCst); }

    // How many outside threads are in an isolation, but are not waiting just now.
    [[nodiscard]] bool IsAnyIsolatedOutsiderActive() const { return m_activeIsolatedOutsiders.load(kSeqCst) != 0; }
    void AddActiveIsolatedOutsiders(int32_t change) { m_activeIsolatedOutsiders.fetch_add(change, kSeqCst); }

    // For a thread that may have ended the last job. During a shutdown, this makes the main thread count again.
    void RequestRecount() const {
        if (Shutdown().GetPhase() == Phase::Running) return;
        Shutdown().RequestRecount();
        m_sleepers.Wake(0);
    }

    // Adds up one count over all threads.
    [[nodiscard]] uint64_t Sum(Count count) const;
    // Changes whenever any work is submitted, begun or ended.
    [[nodiscard]] uint64_t Progress() const;

private:
    friend struct DebuggerLayout;

    // These are read for every job, and hardly ever written.
    alignas(kFalseSharingRange) Atomic<uint32_t> m_outsideInUse{0};
    Atomic<int32_t> m_openIsolations{0};
    Atomic<bool> m_hasHadLowJobs{false};
    const uint32_t m_workerCount;
    const uint64_t m_id;
    const uint64_t m_ticksPerMicrosecond;
    const bool m_isOversubscribed;
    Buffer<Context> m_contexts;
    platform::ZeroedArray<WorkDeque::Cell> m_dequeCells;

    mutable SharedQueues m_queues;
    mutable Sleepers m_sleepers;
    alignas(kFalseSharingRange) mutable LowTokens m_lowTokens;
    Atomic<int32_t> m_activeIsolatedOutsiders{0};
    FiberPool m_fibers;
    EntryRing m_deferredByPump;
    ProfilerThreadIds m_profilerThreadIds{};
};

// Returns the calling thread's context. The thread must be running one of this runtime's jobs.
inline Context& MemberContextIn(const Runtime& runtime) {
    return t_thread.AsWorker().IsFor(runtime.Id()) ? *t_thread.AsWorker().GetContext() : runtime.Main();
}

// Whether a work source decides what this thread runs.
inline bool HasWorkSource(const Context& context) {
    return context.Thread().Sources().Newest() != nullptr || context.HasOwnSource();
}

// Whether one of the thread's parked jobs may be part of another thread's isolated work.
inline bool MayBeHelpingIsolation(const Context& context) {
    return context.Parked().HoldsJobs() && context.GetRuntime().HasOpenIsolation();
}

// Whether a running job may park itself so that an unrelated one can run.
inline bool MayStepAside(const Context& context) {
    return !HasWorkSource(context) && !context.GetRuntime().HasOpenIsolation();
}

// Whether any other thread is running one of the system's jobs, or is in a call that may queue some.
inline bool OthersAreAtWork(const Context& context) {
    const auto isAtWork = [&](const Context& other) { return &other != &context && !other.IsIdle(); };
    return std::ranges::any_of(context.GetRuntime().ContextsInUse(), isAtWork);
}

// For the main thread, as it enters the system. The workers do this before they sleep, but they may be asleep already.
inline void TrimFibers(Runtime& runtime) {
    if (runtime.Fibers().HasUnused()) runtime.Fibers().TrimNowAndThen(Ticks());
}

// Whether the thread has something better to do than to go on with ordinary work: a woken stack, or an urgent job.
CHIKA_INLINE bool HasUrgentWork(const Context& context) {
    return !context.Thread().Woken().IsEmpty() ||
           (context.GetRuntime().Queues().NonEmpty() & context.UrgentQueues()) != 0;
}

// Whether a thread should stop searching for work and see how the shutdown stands.
inline bool ShutdownNeedsAttention(const Context& context) {
    const ShutdownState& shutdown = context.Store().Shutdown();
    const Phase phase = shutdown.GetPhase();
    if (context.GetRole() == Role::Worker) return phase == Phase::Stopped;
    return phase != Phase::Running && shutdown.IsRecountRequested();
}

}  // namespace chika::jobs::detail
