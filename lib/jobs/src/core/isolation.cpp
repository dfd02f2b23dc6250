#include "core/isolation.hpp"

#include "core/edges.hpp"
#include "core/idle.hpp"
#include "core/pump.hpp"
#include "core/scheduling_loop.hpp"
#include "core/shutdown.hpp"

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
          m_runtime(context.runtime),
          m_untried(isolation.runnable.Allocator()),
          m_path(isolation.runnable.Allocator()) {}

    // Depth first through parents and dependents. If memory is refused the answer may be a wrong no, for this look.
    bool IsNeeded(Entry job) {
        // A shutdown that began in the isolation needs all of its system's jobs.
        if (m_context.role == Role::Main && m_context.stackAtEnd != nullptr && &m_context != &m_isolation.context) {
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
        DropStaleEntries(m_context);
        for (WorkDeque* deque : {&m_context.workerDeque, &m_context.lowDeque}) {
            while (deque->Newest() != 0 && IsStale(m_runtime, deque->Newest())) deque->DropNewest();
        }
        const Entry newest = m_context.deque.Newest();
        if (newest != 0 && IsRunnable(newest) && runnable.Add(newest)) return;
        Buffer<Entry> seen(runnable.Allocator());
        for (size_t depth = 4, seenBefore = SIZE_MAX; runnable.empty() && seen.size() != seenBefore; depth *= 4) {
            seenBefore = seen.size();
            seen.Clear();
            const auto keep = [&](Entry entry) { static_cast<void>(seen.Add(entry)); };
            m_runtime.lanes.Peek(depth, keep);
            for (const Context& other : m_runtime.ContextsInUse()) {
                for (const WorkDeque* deque : {&other.lowDeque, &other.workerDeque, &other.deque})
                    deque->Peek(depth, keep);
            }
            m_context.counts.Add(Count::EntriesLookedAt, seen.size());
            for (const Entry entry : seen) {
                if (IsRunnable(entry) && !runnable.Add(entry)) break;
            }
            if (seen.size() < depth) break;
        }
    }

    bool HoldsNeededJob(const ParkedStack& parked) {
        return AnyJobOnStack(*parked.frame,
                             [&](const Frame& frame) { return IsNeeded(Pack(m_runtime.slots.HandleOf(*frame.slot))); });
    }

    // A needed job may have parked, here before the isolation or on another thread, for one that only this thread can
    // run. True if more is now needed.
    bool AdoptOtherWaits() {
        const size_t before = m_isolation.needed.Size();
        for (Context& other : m_runtime.ContextsInUse()) {
            other.parked.ForEach([&](const ParkedStack& parked) {
                const Waiter& waiter = *parked.waiter;
                const bool isOwn = &other == &m_context && waiter.isolationId == m_isolation.id;
                if (!isOwn && !HoldsNeededJob(parked)) return;
                const Entry awaited = waiter.lock != nullptr ? waiter.lock->holder.load(kRelaxed) : waiter.awaited;
                if (awaited != 0) m_isolation.needed.Insert(awaited);
                m_mayBeHelped |= awaited == 0 || waiter.runtimeId != m_runtime.id || IsAway(other);
            });
        }
        return m_isolation.needed.Size() != before;
    }

    // A woken stack that parked before the isolation, and holds a job that it needs.
    Waiter* TakeNeededStack() {
        WokenList& woken = m_context.thread->woken;
        if (woken.IsEmpty()) return nullptr;
        EntrySet holders(m_untried.Allocator());
        m_context.parked.ForEach([&](const ParkedStack& parked) {
            if (HoldsNeededJob(parked)) holders.Insert(reinterpret_cast<uintptr_t>(parked.waiter));
        });
        const auto isHolder = [&](const Waiter& each) { return holders.Contains(reinterpret_cast<uintptr_t>(&each)); };
        for (const auto rank : {Waiter::Rank::OwnStack, Waiter::Rank::Urgent, Waiter::Rank::Other}) {
            if (Waiter* waiter = woken.TakeFirst(rank, isHolder)) return waiter;
        }
        m_sawStrandedWork = true;
        return nullptr;
    }

    // After a look that found nothing: whether only leaving the isolation could get anything to run.
    [[nodiscard]] bool SeemsStuck() const {
        const auto isAtWork = [&](const Context& other) { return &other != &m_context && !other.idle.load(kRelaxed); };
        if (!m_sawStrandedWork || m_mayBeHelped || isAtWork(m_runtime.Main())) return false;
        if (IsAway(m_runtime.Main()) && (m_runtime.lanes.NonEmpty() & kMainLanes) != 0) return false;
        return std::ranges::none_of(m_runtime.Workers(), isAtWork);
    }

private:
    struct Step {
        Entry job;
        size_t firstUntried;
    };

    // The main thread, between its calls.
    [[nodiscard]] bool IsAway(const Context& other) const {
        return other.role == Role::Main && &other != &m_context && other.openCalls.load(kRelaxed) == 0;
    }

    bool IsRunnable(Entry entry) {
        if (IsStale(m_runtime, entry)) return false;
        m_sawStrandedWork = true;
        const JobHandle job = JobOf(m_runtime, entry);
        return MayRunAwaited(m_context, m_runtime.slots[job.index].GetTraits()) && IsNeeded(Pack(job));
    }

    void AddFollowers(JobHandle job) {
        const size_t before = m_untried.size();
        const auto add = [&](Entry follower) { static_cast<void>(m_untried.Add(follower)); };
        if (ForEachFollower(m_runtime, job, add, add)) return;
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
    Runtime& runtime = isolation.context.runtime;
    const uint64_t progress = runtime.Progress();
    if (std::exchange(isolation.progressSeen, progress) != progress || !seemsStuck || isolation.stuckSince == 0) {
        isolation.stuckSince = Ticks();
    }
    const uint64_t patience = runtime.TicksIn(uint64_t{runtime.tuning.isolationPatienceMilliseconds} * 1'000'000);
    Waiter* waiter = isolation.waiter;
    if (waiter == nullptr || !seemsStuck || Ticks() - isolation.stuckSince < patience) return nullptr;
    WaiterList::Locked list(runtime.slots[Unpack(waiter->awaited).index].waiters);
    if (!waiter->isListed) return nullptr;
    list.Remove(*waiter);
    waiter->ending = {WaitResult::WouldDeadlock, Failure(Failure::kUsage, kStuckMessage)};
    return waiter->stack;
}

// Not as one of the sleepers, since it would swallow a wake-up meant for work that it may not run.
void Nap(Isolation& isolation, Context& context) {
    if (isolation.fruitlessLooks++ < kLooksBeforeNapping) {
        platform::YieldThread();
        return;
    }
    HostThread& thread = *context.thread;
    const uint32_t doublings = std::min(isolation.fruitlessLooks - kLooksBeforeNapping, kMostNapDoublings);
    context.idle.store(true, kRelaxed);
    thread.isAsleep.store(true, kSeqCst);
    if (!thread.woken.HasArrivals()) SleepOnSignal(context, kShortestNapMicroseconds << doublings);
    thread.isAsleep.store(false, kRelaxed);
}

Stack* TakeOwnStack(const Isolation& isolation, WokenList& woken) {
    const auto isOwn = [&](const Waiter& each) { return each.isolationId == isolation.id; };
    const Waiter* waiter = woken.TakeFirst(Waiter::Rank::OwnStack, isOwn);
    if (waiter == nullptr) waiter = woken.TakeFirst(Waiter::Rank::Urgent, isOwn);
    return waiter != nullptr ? waiter->stack : nullptr;
}

// Null if it found only jobs, or nothing.
Stack* LookForWork(Isolation& isolation, Context& context) {
    for (;;) {
        const bool isFresh = isolation.unneeded.Size() == 0;
        Look look(isolation, context);
        look.FindRunnable();
        if (!isolation.runnable.empty()) return nullptr;
        if (const Waiter* waiter = look.TakeNeededStack()) return waiter->stack;
        const bool grew = look.AdoptOtherWaits();
        isolation.unneeded.Clear();
        if (grew || !isFresh) continue;

        if (&context == &isolation.context) {
            if (Stack* stuck = GiveUpIfStuck(isolation, look.SeemsStuck())) return stuck;
            Nap(isolation, context);
        } else if (ShutdownLetsGo(context) && context.role == Role::Main) {
            return context.stackAtEnd;
        }
        return context.thread->IsShared() ? TurnToOtherSystem(context, [](Context& /*any*/) { return true; }) : nullptr;
    }
}

}  // namespace

Isolation::Isolation(Context& owner)
    : context(owner),
      frame(owner.frame),
      outer(owner.thread->isolation),
      id(++owner.thread->isolationsBegun),
      depth(outer != nullptr ? outer->depth + 1 : 0),
      needed(owner.runtime.settings.allocator),
      unneeded(owner.runtime.settings.allocator),
      runnable(owner.runtime.settings.allocator) {
    RequeueDeferredJobs(owner);
    owner.thread->isolation = this;
}

// Isolations on different stacks of one thread may end in any order.
Isolation::~Isolation() {
    Isolation** link = &context.thread->isolation;
    while (*link != this) link = &(*link)->outer;
    *link = outer;
    if (context.role == Role::Worker || context.HasFrames()) context.idle.store(false, kRelaxed);
}

Stack* StepIsolated(Context& context) {
    Isolation& isolation = *context.thread->isolation;
    if (std::exchange(isolation.runnableIn, context.runtime.id) != context.runtime.id) isolation.runnable.Clear();
    Stack* next = TakeOwnStack(isolation, context.thread->woken);
    if (next == nullptr && isolation.runnable.empty()) next = LookForWork(isolation, context);
    if (next == nullptr && isolation.runnable.empty()) return nullptr;
    if (!context.thread->IsShared()) context.idle.store(false, kRelaxed);
    if (next != nullptr) return next;

    const Entry entry = isolation.runnable.Last();
    isolation.runnable.RemoveLast();
    isolation.fruitlessLooks = 0;
    context.idle.store(false, kRelaxed);
    RunEntry(context, entry, Taking::InPlace);
    return nullptr;
}

}  // namespace chika::jobs::detail
