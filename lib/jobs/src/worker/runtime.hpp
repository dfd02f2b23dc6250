#pragma once

#include "queues/shared_queues.hpp"
#include "queues/sleepers.hpp"
#include "worker/background_queue.hpp"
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
    Runtime(const JobSystemCreateInfo& settings, const Tuning& tuning, uint32_t firstGeneration,
            void (*fiberEntry)(void*));
    // The rest of construction. Returns false if memory was refused.
    [[nodiscard]] bool Allocate();

    // Returns false if the operating system refuses.
    virtual bool StartBackgroundThread() = 0;

    // Unique in the process.
    [[nodiscard]] uint64_t Id() const { return m_id; }
    [[nodiscard]] uint32_t WorkerCount() const { return m_workerCount; }
    // Whether the threads outnumber the CPUs, so that spinning may keep the awaited thread from running.
    [[nodiscard]] bool IsOversubscribed() const { return m_isOversubscribed; }

    // The main thread's context and the workers' exist from the start. The rest are made when they are first needed.
    [[nodiscard]] uint32_t MostContexts() const { return m_mostContexts; }
    [[nodiscard]] Context& ContextAt(size_t index) const { return m_contexts[index]; }
    [[nodiscard]] Context& Main() const { return m_contexts[0]; }
    [[nodiscard]] std::span<Context> Workers() const { return {m_contexts.begin() + 1, m_workerCount}; }
    [[nodiscard]] std::span<Context> ContextsInUse() const {
        return {m_contexts.begin(), m_contextCount.load(kSeqCst)};
    }
    // Those of background, attached and outside threads.
    [[nodiscard]] std::span<Context> ExtraContexts() const { return ContextsInUse().subspan(1 + m_workerCount); }
    Context& AddContext(Role role, uint32_t attachedNumber = 0);
    // Returns the context that goes with an outside thread's lease.
    Context& UseOutsideContext(uint32_t lease) {
        if (m_outsideContexts[lease] == nullptr) m_outsideContexts[lease] = &AddContext(Role::Outside);
        return *m_outsideContexts[lease];
    }

    // Returns a context for a thread to attach itself with, or null if there are too many such threads.
    Context* TakeAttachedContext();
    void ReturnAttachedContext(const Context& context);
    // Jobs may be sent to a thread from when this is set until it is cleared. Any number from 1 to 31 may be asked
    // about.
    [[nodiscard]] HostThread* AttachedHost(uint32_t number) const {
        return number <= kMaximumAttachedThreads ? m_attached[number - 1].host.load(kAcquire) : nullptr;
    }
    // Pairs with AttachedHost.
    void SetAttachedHost(uint32_t number, HostThread* host) { m_attached[number - 1].host.store(host, kRelease); }

    [[nodiscard]] BackgroundQueue& Background() const { return m_background; }
    [[nodiscard]] CpuClaims& Cpus() { return m_cpus; }
    [[nodiscard]] SharedQueues& Queues() const { return m_queues; }
    [[nodiscard]] Sleepers& GetSleepers() const { return m_sleepers; }
    [[nodiscard]] LowTokens& GetLowTokens() const { return m_lowTokens; }
    [[nodiscard]] FiberPool& Fibers() { return m_fibers; }
    // The memory of all the threads' deques.
    [[nodiscard]] std::span<const WorkDeque::Cell> DequeCells() const {
        return {&m_dequeCells[0], m_dequeCells.Size()};
    }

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
    static uint64_t ProgressOf(const Context& context);

protected:
    ~Runtime() = default;

private:
    friend struct DebuggerLayout;

    struct Attachment {
        Atomic<bool> isTaken{false};
        Context* context = nullptr;  // guarded by isTaken
        Atomic<HostThread*> host{nullptr};
    };

    // These are read for every job, and hardly ever written.
    alignas(kFalseSharingRange) Atomic<uint32_t> m_contextCount{0};
    Atomic<int32_t> m_openIsolations{0};
    Atomic<bool> m_hasHadLowJobs{false};
    const uint32_t m_workerCount;
    const uint64_t m_id;
    const uint32_t m_mostContexts;
    const bool m_isOversubscribed;
    Buffer<Context> m_contexts;
    platform::ZeroedArray<WorkDeque::Cell> m_dequeCells;

    mutable SharedQueues m_queues;
    mutable Sleepers m_sleepers;
    alignas(kFalseSharingRange) mutable LowTokens m_lowTokens;
    Atomic<int32_t> m_activeIsolatedOutsiders{0};
    FiberPool m_fibers;
    Mutex m_contextsMutex;                                       // for adding one
    std::array<Context*, kOutsideContexts> m_outsideContexts{};  // each is guarded by its lease
    std::array<Attachment, kMaximumAttachedThreads> m_attached;
    alignas(kFalseSharingRange) mutable BackgroundQueue m_background;
    ProfilerThreadIds m_profilerThreadIds{};
    alignas(kFalseSharingRange) CpuClaims m_cpus;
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

// Whether any other thread is running one of the system's jobs, or is in a call that may queue some. Background threads
// do not count, since they may be busy all the time.
inline bool OthersAreAtWork(const Context& context) {
    const auto isAtWork = [&](const Context& other) {
        return &other != &context && other.GetRole() != Role::Background && !other.IsIdle();
    };
    return std::ranges::any_of(context.GetRuntime().ContextsInUse(), isAtWork);
}

// Whether a frame seems to be under way: the main thread is in a call, and some thread other than this one is at work.
inline bool IsInFrame(const Context& context) {
    return !context.GetRuntime().Main().IsAway() && OthersAreAtWork(context);
}

// Whether a thread that yields its core can expect to get it back soon. A background thread would keep the core for a
// whole time slice.
inline bool MayYield(const Runtime& runtime) {
    return platform::kIsYieldHarmless && !runtime.Background().IsAnyThreadBusy();
}

// Yields the core, if that is safe, to a thread that may have work for this one.
inline void YieldOrPause(const Runtime& runtime) {
    MayYield(runtime) ? platform::YieldThread() : platform::Pause();
}

// A thread calls this before it may wake others, as it begins to search for work, and when it has slept.
inline void KeepOwnCpu(Context& context) {
    Runtime& runtime = context.GetRuntime();
    if (runtime.Background().IsAnyThreadBusy() && context.Index() <= runtime.WorkerCount() &&
        !runtime.IsOversubscribed()) [[unlikely]] {
        runtime.Cpus().ClaimCurrentCpu(context.Index(), context.ClaimedCpu());
    }
}

// For the main thread, as it enters the system. The workers do this before they sleep, but they may be asleep already.
inline void TrimFibers(Runtime& runtime) {
    if (runtime.Fibers().HasUnused()) runtime.Fibers().TrimNowAndThen(Ticks());
}

// Whether the thread has something better to do than to go on with ordinary work: a woken stack, an urgent job, or a
// timed wait whose time is up.
CHIKA_INLINE bool HasUrgentWork(const Context& context) {
    return !context.Thread().Woken().IsEmpty() ||
           (context.GetRuntime().Queues().NonEmpty() & context.UrgentQueues()) != 0 ||
           context.GetDeadlines().IsAnyDue();
}

// Whether a thread should stop searching for work and see how the shutdown stands.
inline bool ShutdownNeedsAttention(const Context& context) {
    const ShutdownState& shutdown = context.Store().Shutdown();
    const Phase phase = shutdown.GetPhase();
    if (context.GetRole() != Role::Main) return context.IsSystemsThread() && phase == Phase::Stopped;
    return phase != Phase::Running && shutdown.IsRecountRequested();
}

}  // namespace chika::jobs::detail
