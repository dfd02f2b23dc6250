#pragma once

#include "job/job_thread.hpp"
#include "queues/offered_parts.hpp"
#include "queues/shuffler.hpp"
#include "stacks/fiber_pool.hpp"
#include "storage/search_memory.hpp"
#include "worker/cpu_claims.hpp"
#include "worker/deadlines.hpp"
#include "worker/fair_turns.hpp"
#include "worker/hold_back_timer.hpp"
#include "worker/local_deques.hpp"
#include "worker/low_tokens.hpp"
#include "worker/parked_list.hpp"
#include "worker/thief.hpp"
#include "worker/thread_hints.hpp"
#include "worker/work_source.hpp"

#include <atomic>
#include <cstdint>

namespace chika::jobs::detail {

class Runtime;

enum class Role : uint8_t { Main, Worker, Background, Attached, Outside };

// An entry that a stack which is parking leaves for the next fiber to run first.
struct Handoff {
    const Entry entry = 0;
    const Taking taking = Taking::InPlace;
};

// One thread's part in one job system. Each member thread owns a context; an outside thread borrows one for
// the length of a call. Other threads may use only its deques, its offers, its parked list and the hints at the end.
class alignas(kFalseSharingRange) Context : public JobThread {
public:
    Context(Runtime& runtime, JobStore& store, const Hooks::Setup& hooks, Role role, WorkDeque::Cell* cells);

    [[nodiscard]] Runtime& GetRuntime() const { return m_runtime; }
    [[nodiscard]] uint32_t Index() const { return m_index; }
    [[nodiscard]] Role GetRole() const { return m_role; }
    // Whether the system started the thread. If not, the thread has code of its own, and only comes in for a call.
    [[nodiscard]] bool IsSystemsThread() const { return m_role == Role::Worker || m_role == Role::Background; }
    [[nodiscard]] bool IsProgramsThread() const { return m_role == Role::Main || m_role == Role::Attached; }
    // For an attached thread: its number from 1, and the id of its name.
    [[nodiscard]] uint32_t AttachedNumber() const { return m_attachedNumber; }
    [[nodiscard]] uint32_t ThreadName() const { return m_threadName.load(kRelaxed); }
    void SetAttachedNumber(uint32_t number) { m_attachedNumber = number; }
    void SetThreadName(uint32_t name) { m_threadName.store(name, kRelaxed); }
    // An outside thread's context has no HostThread, and nor has one whose thread has left.
    [[nodiscard]] bool HasThread() const { return m_thread != nullptr; }
    [[nodiscard]] HostThread& Thread() const { return *m_thread; }

    // The shared queues that this thread serves before its own deque, and those that it serves after it.
    [[nodiscard]] uint32_t UrgentQueues() const { return m_urgentQueues; }
    [[nodiscard]] uint32_t NormalQueues() const { return m_normalQueues; }
    // Whether this thread may run a job that it waits for. That includes Low jobs, which it would not help with.
    [[nodiscard]] bool MayRunAwaited(Traits traits) const {
        if (traits.AttachedNumber() != 0) return traits.AttachedNumber() == m_attachedNumber;
        if (traits.Target() == JobTarget::MainThread) return m_role == Role::Main;
        return traits.Target() != JobTarget::WorkerOnly || m_role == Role::Worker ||
               (m_role == Role::Main && Store().Settings().workerCount == 0);
    }
    // Whether a blocking call may offer its parts from its own stack, which costs less than making jobs of them.
    [[nodiscard]] bool MayOfferParts() const { return m_mayOfferParts; }

    [[nodiscard]] LocalDeques& Deques() { return m_deques; }
    [[nodiscard]] const LocalDeques& Deques() const { return m_deques; }
    [[nodiscard]] OfferedParts& Offers() const { return m_offers; }
    [[nodiscard]] Thief& GetThief() { return m_thief; }
    [[nodiscard]] FairTurns& Turns() { return m_turns; }
    [[nodiscard]] Shuffler& GetShuffler() { return m_shuffler; }
    [[nodiscard]] LowTokens::Hold& LowToken() { return m_lowToken; }
    [[nodiscard]] Deadlines& GetDeadlines() { return m_deadlines; }
    [[nodiscard]] const Deadlines& GetDeadlines() const { return m_deadlines; }
    [[nodiscard]] uint32_t& ClaimedCpu() { return m_claimedCpu; }
    [[nodiscard]] SearchMemory& GetSearchMemory() { return m_searchMemory; }
    // Room for the entries that the thread's pumps set aside. It is here so that each pump need not map its own.
    [[nodiscard]] EntryRing& DeferredByPump() { return m_deferredByPump; }
    [[nodiscard]] ParkedList& Parked() const { return m_parked; }
    [[nodiscard]] FiberPool::Cache& FiberCache() { return m_fiberCache; }
    // Work sources that apply to this system only. The HostThread has those that apply to all of the thread's systems.
    [[nodiscard]] SourceList& Sources() { return m_sources; }
    [[nodiscard]] bool HasOwnSource() const { return m_sources.Newest() != nullptr; }

    // A stack with work that should resume promptly has parked, or has resumed.
    void CountUrgentParked(int change) {
        const uint32_t count = m_hints.UrgentParked() + static_cast<uint32_t>(change);
        m_hints.SetUrgentParked(count);
        m_parkedJobsTimer.Reset();
        if (m_role == Role::Worker)
            m_urgentQueues = count == 0 ? m_urgentQueues | kLeftHighQueue : m_urgentQueues & ~kLeftHighQueue;
    }
    // How long the thread has held back for the sake of its parked jobs, and from Low jobs for the sake of a frame.
    [[nodiscard]] HoldBackTimer& ParkedJobsTimer() { return m_parkedJobsTimer; }
    [[nodiscard]] HoldBackTimer& LowJobsTimer() { return m_lowJobsTimer; }

    void LeaveHandoff(Handoff handoff) {
        m_handoffEntry = handoff.entry;
        m_handoffTaking = handoff.taking;
    }
    Handoff TakeHandoff() { return {std::exchange(m_handoffEntry, 0), m_handoffTaking}; }

    // A worker's own stack, while no job is on it and the worker is on a fiber. Otherwise null.
    [[nodiscard]] Stack* FreeOwnStack() const { return m_freeOwnStack; }
    void SetFreeOwnStack(Stack* stack) { m_freeOwnStack = stack; }
    // A thread that is using up fibers too fast pauses before it starts the next job.
    void RequestPause() { m_mustPause = true; }
    bool TakePauseRequest() { return std::exchange(m_mustPause, false); }

    // The stack that the thread returns to when the system has stopped. On the main thread it is null until Shutdown.
    [[nodiscard]] Stack* ExitStack() const { return m_exitStack; }
    void SetExitStack(Stack& stack) { m_exitStack = &stack; }

    // Each stack that runs the scheduling loop for this context retains it, so that no other thread can take the
    // context over meanwhile. Release pairs with IsRetained.
    void Retain() { m_retainers.store(m_retainers.load(kRelaxed) + 1, kRelaxed); }
    void Release() {
        CHIKA_ASSERT(m_retainers.load(kRelaxed) != 0);
        m_retainers.store(m_retainers.load(kRelaxed) - 1, kRelease);
    }
    [[nodiscard]] bool IsRetained() const { return m_retainers.load(kAcquire) != 0; }

    // The rest are hints for other threads.
    [[nodiscard]] ThreadHints& Hints() const { return m_hints; }
    [[nodiscard]] bool IsIdle() const { return m_hints.IsIdle(); }
    void SetIdle(bool isIdle) { m_hints.SetIdle(isIdle); }
    // Whether this is the main thread or an attached one, and it is running the program's own code.
    [[nodiscard]] bool IsAway() const { return IsProgramsThread() && OpenCalls() == 0; }
    // How many OuterCalls are under way, and the job that the outermost waits for, or 0.
    [[nodiscard]] uint32_t OpenCalls() const { return m_openCalls.load(kRelaxed); }
    [[nodiscard]] Entry AwaitedOutsideJobs() const { return m_awaitedOutsideJobs.load(kRelaxed); }

private:
    friend class HostThread;
    friend class OuterCall;
    friend struct DebuggerLayout;

    Runtime& m_runtime;
    HostThread* m_thread = nullptr;
    const uint32_t m_index;
    const Role m_role;
    const bool m_mayOfferParts;
    uint32_t m_urgentQueues;
    const uint32_t m_normalQueues;
    FairTurns m_turns;
    LowTokens::Hold m_lowToken;
    SourceList m_sources;
    Deadlines m_deadlines;
    Shuffler m_shuffler;
    Thief m_thief;

    FiberPool::Cache m_fiberCache;
    Entry m_handoffEntry = 0;
    Taking m_handoffTaking = Taking::InPlace;
    bool m_mustPause = false;
    Stack* m_freeOwnStack = nullptr;
    Stack* m_exitStack = nullptr;
    mutable ParkedList m_parked;
    Context* m_nextOfThread = nullptr;
    uint32_t m_attachedNumber = 0;
    std::atomic<uint32_t> m_threadName = 0;
    HoldBackTimer m_parkedJobsTimer;
    HoldBackTimer m_lowJobsTimer;
    SearchMemory m_searchMemory;
    EntryRing m_deferredByPump;
    uint32_t m_claimedCpu = CpuClaims::kNoCpu;

    LocalDeques m_deques;
    mutable OfferedParts m_offers;

    alignas(kFalseSharingRange) mutable ThreadHints m_hints;
    std::atomic<uint32_t> m_openCalls = 0;
    std::atomic<Entry> m_awaitedOutsideJobs = 0;
    std::atomic<uint32_t> m_retainers = 0;
};

}  // namespace chika::jobs::detail
