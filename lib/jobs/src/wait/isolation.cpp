#include "wait/isolation.hpp"

#include "wait/draining.hpp"
#include "wait/parking.hpp"
#include "worker/idle.hpp"
#include "worker/run_entry.hpp"

#include <algorithm>

namespace chika::jobs::detail {
namespace {

// A needed job that another thread makes ready sends no word here, so the thread looks again after ever longer naps.
constexpr uint32_t kLooksBeforeNapping = 16;
constexpr uint32_t kShortestNapMicroseconds = 50;
constexpr uint32_t kMostNapDoublings = 8;

constexpr const char* kStuckMessage =
    "WaitIsolated cannot finish: nothing has run for a while, and the jobs that are ready are ones that it may not "
    "run. It cannot tell which job will signal a counter, and another thread's isolated wait runs nothing for it";

// One look at one system's work.
class Look {
public:
    Look(Isolation& isolation, Context& context)
        : m_isolation(isolation),
          m_context(context),
          m_runtime(context.GetRuntime()),
          m_untried(isolation.runnable.Allocator()),
          m_path(isolation.runnable.Allocator()) {}

    // Depth first through parents and dependents. If memory is refused the answer may be a wrong no, for this look.
    bool IsNeeded(Entry job) {
        // A shutdown that began in the isolation needs all of its system's jobs.
        if (m_context.GetRole() == Role::Main && m_context.ExitStack() != nullptr &&
            &m_context != &m_isolation.context) {
            return true;
        }
        m_untried.Clear();
        m_path.Clear();
        for (Entry next = job; !m_isolation.needed.Contains(next);) {
            if (!m_isolation.unneeded.Contains(next) && m_isolation.unneeded.Insert(next) &&
                m_path.Add(Step{next, m_untried.size()})) {
                AddFollowers(Unpack(next));
            }
            while (!m_path.empty() && m_path.Last().firstUntried == m_untried.size()) m_path.RemoveLast();
            if (m_path.empty()) return false;
            next = m_untried.Last();
            m_untried.RemoveLast();
        }
        for (const Step& step : m_path) m_isolation.needed.Insert(step.job);
        return true;
    }

    // What it has scheduled is at the newest end of each queue, so it looks there first, and then ever deeper.
    void FindRunnable() {
        Buffer<Entry>& runnable = m_isolation.runnable;
        m_context.Deques().DropStale(m_runtime);
        for (WorkDeque* deque : {&m_context.Deques().WorkerOnly(), &m_context.Deques().Low()}) {
            while (deque->Newest() != 0 && m_runtime.IsStale(deque->Newest())) deque->DropNewest();
        }
        const Entry newest = m_context.Deques().Ordinary().Newest();
        if (newest != 0 && IsRunnable(newest) && runnable.Add(newest)) return;
        Buffer<Entry> seen(runnable.Allocator());
        for (size_t depth = 4, seenBefore = SIZE_MAX; runnable.empty() && seen.size() != seenBefore; depth *= 4) {
            seenBefore = seen.size();
            seen.Clear();
            const auto keep = [&](Entry entry) { static_cast<void>(seen.Add(entry)); };
            m_runtime.Queues().Peek(depth, keep);
            for (const Context& other : m_runtime.ContextsInUse()) {
                for (const WorkDeque* deque :
                     {&other.Deques().Low(), &other.Deques().WorkerOnly(), &other.Deques().Ordinary()})
                    deque->Peek(depth, keep);
            }
            m_context.Counts().Add(Count::EntriesLookedAt, seen.size());
            for (const Entry entry : seen) {
                if (IsRunnable(entry) && !runnable.Add(entry)) break;
            }
            if (seen.size() < depth) break;
        }
    }

    bool HoldsNeededJob(const ParkedStack& parked) {
        return AnyJobOnStack(parked.Top(), [&](const Activation& frame) {
            return IsNeeded(Pack(m_runtime.Slots().HandleOf(*frame.Job())));
        });
    }

    // A needed job may have parked, here before the isolation or on another thread, for one that only this thread can
    // run. True if more is now needed.
    bool AdoptOtherWaits() {
        const size_t before = m_isolation.needed.Size();
        for (Context& other : m_runtime.ContextsInUse()) {
            other.Parked().ForEach([&](const ParkedStack& parked) {
                const Waiter& waiter = parked.GetWaiter();
                const bool isOwn = &other == &m_context && waiter.GetHome().sourceId == m_isolation.Id();
                if (!isOwn && !HoldsNeededJob(parked)) return;
                const Entry awaited =
                    waiter.AwaitedLock() != nullptr ? waiter.AwaitedLock()->Holder() : waiter.AwaitedJob();
                if (awaited != 0) m_isolation.needed.Insert(awaited);
                m_mayBeHelped |= awaited == 0 || waiter.RuntimeId() != m_runtime.Id() || IsAway(other);
            });
        }
        return m_isolation.needed.Size() != before;
    }

    // A woken stack that parked before the isolation, and holds a job that it needs.
    Stack* TakeNeededStack() {
        WokenList& woken = m_context.Thread().Woken();
        if (woken.IsEmpty()) return nullptr;
        EntrySet holders(m_untried.Allocator());
        m_context.Parked().ForEach([&](const ParkedStack& parked) {
            if (HoldsNeededJob(parked)) holders.Insert(reinterpret_cast<uintptr_t>(&parked.GetWaiter()));
        });
        const auto isHolder = [&](const Waiter& each) { return holders.Contains(reinterpret_cast<uintptr_t>(&each)); };
        if (Stack* stack = woken.TakeFirst(isHolder)) return stack;
        m_sawStrandedWork = true;
        return nullptr;
    }

    // After a look that found nothing: whether only leaving the isolation could get anything to run.
    [[nodiscard]] bool SeemsStuck() const {
        const auto isAtWork = [&](const Context& other) { return &other != &m_context && !other.IsIdle(); };
        if (!m_sawStrandedWork || m_mayBeHelped || isAtWork(m_runtime.Main())) return false;
        if (IsAway(m_runtime.Main()) && (m_runtime.Queues().NonEmpty() & kMainQueues) != 0) return false;
        return std::ranges::none_of(m_runtime.Workers(), isAtWork);
    }

private:
    struct Step {
        Entry job;
        size_t firstUntried;
    };

    // The main thread, between its calls.
    [[nodiscard]] bool IsAway(const Context& other) const {
        return other.GetRole() == Role::Main && &other != &m_context && other.OpenCalls() == 0;
    }

    bool IsRunnable(Entry entry) {
        if (m_runtime.IsStale(entry)) return false;
        m_sawStrandedWork = true;
        const JobHandle job = m_runtime.JobOf(entry);
        return m_context.MayRunAwaited(m_runtime.Slots()[job.index].GetTraits()) && IsNeeded(Pack(job));
    }

    void AddFollowers(JobHandle job) {
        const size_t before = m_untried.size();
        const auto add = [&](Entry follower) { static_cast<void>(m_untried.Add(follower)); };
        if (m_runtime.ForEachFollower(job, add, add)) return;
        while (m_untried.size() > before) m_untried.RemoveLast();
    }

    Isolation& m_isolation;
    Context& m_context;
    Runtime& m_runtime;
    Buffer<Entry> m_untried;
    Buffer<Step> m_path;
    bool m_sawStrandedWork = false;
    bool m_mayBeHelped = false;  // by something that it cannot see
};

// Ends the isolated wait with an error, if it has been stuck for long.
Stack* GiveUpIfStuck(Isolation& isolation, bool seemsStuck) {
    Runtime& runtime = isolation.context.GetRuntime();
    const uint64_t progress = runtime.Progress();
    if (std::exchange(isolation.progressSeen, progress) != progress || !seemsStuck || isolation.stuckSince == 0) {
        isolation.stuckSince = Ticks();
    }
    const uint64_t patience = runtime.TicksIn(uint64_t{runtime.GetTuning().isolationPatienceMilliseconds} * 1'000'000);
    Waiter* waiter = isolation.waiter;
    if (waiter == nullptr || !seemsStuck || Ticks() - isolation.stuckSince < patience) return nullptr;
    WaiterList::Locked list(runtime.Slots()[Unpack(waiter->AwaitedJob()).index].Waiters());
    if (!waiter->IsListed()) return nullptr;
    list.Remove(*waiter);
    waiter->SetResult({WaitResult::WouldDeadlock, Failure(Failure::kUsage, kStuckMessage)});
    return waiter->GetHome().stack;
}

// Not as one of the sleepers, since it would swallow a wake-up meant for work that it may not run.
void Nap(Isolation& isolation, Context& context) {
    if (isolation.fruitlessLooks++ < kLooksBeforeNapping) {
        platform::YieldThread();
        return;
    }
    HostThread& thread = context.Thread();
    const uint32_t doublings = std::min(isolation.fruitlessLooks - kLooksBeforeNapping, kMostNapDoublings);
    context.SetIdle(true);
    thread.WhileAsleep([&](Signal& signal) {
        if (!thread.Woken().HasArrivals()) SleepOnSignal(context, signal, kShortestNapMicroseconds << doublings);
    });
}

Stack* TakeOwnStack(const Isolation& isolation, WokenList& woken) {
    return woken.TakeFirst([&](const Waiter& each) { return each.GetHome().sourceId == isolation.Id(); });
}

// Null if it found only jobs, or nothing.
Stack* LookForWork(Isolation& isolation, Context& context) {
    for (;;) {
        const bool isFresh = isolation.unneeded.Size() == 0;
        Look look(isolation, context);
        look.FindRunnable();
        if (!isolation.runnable.empty()) return nullptr;
        if (Stack* stack = look.TakeNeededStack()) return stack;
        const bool grew = look.AdoptOtherWaits();
        isolation.unneeded.Clear();
        if (grew || !isFresh) continue;

        if (&context == &isolation.context) {
            if (Stack* stuck = GiveUpIfStuck(isolation, look.SeemsStuck())) return stuck;
            Nap(isolation, context);
        } else if (MayLeaveForShutdown(context) && context.GetRole() == Role::Main) {
            return context.ExitStack();
        }
        return context.Thread().IsShared() ? TurnToOtherSystem(context, [](Context& /*any*/) { return true; })
                                           : nullptr;
    }
}

}  // namespace

Isolation::Isolation(Context& owner)
    : WorkSource(owner.Thread().NextSourceId()),
      context(owner),
      frame(&owner.Calls().Top()),
      depth(IsolationOf(owner) != nullptr ? IsolationOf(owner)->depth + 1 : 0),
      needed(owner.GetRuntime().Settings().allocator),
      unneeded(owner.GetRuntime().Settings().allocator),
      runnable(owner.GetRuntime().Settings().allocator) {
    if (owner.HasOwnSource()) owner.Sources().Newest()->Requeue();
    owner.Thread().Sources().Add(*this);
}

Isolation::~Isolation() {
    context.Thread().Sources().Remove(*this);
    if (context.GetRole() == Role::Worker || context.Calls().HasJobs()) context.SetIdle(false);
}

Stack* Isolation::TakeTurn(Context& context) {
    Isolation& isolation = *this;
    if (std::exchange(isolation.runnableIn, context.GetRuntime().Id()) != context.GetRuntime().Id())
        isolation.runnable.Clear();
    Stack* next = TakeOwnStack(isolation, context.Thread().Woken());
    if (next == nullptr && isolation.runnable.empty()) next = LookForWork(isolation, context);
    if (next == nullptr && isolation.runnable.empty()) return nullptr;
    if (!context.Thread().IsShared()) context.SetIdle(false);
    if (next != nullptr) return next;

    const Entry entry = isolation.runnable.Last();
    isolation.runnable.RemoveLast();
    isolation.fruitlessLooks = 0;
    context.SetIdle(false);
    RunEntry(context, entry, Taking::InPlace);
    return nullptr;
}

}  // namespace chika::jobs::detail
