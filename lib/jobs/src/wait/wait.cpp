#include "wait/wait.hpp"

#include "wait/cycles.hpp"
#include "wait/isolation.hpp"
#include "wait/outer_call.hpp"
#include "wait/pump.hpp"
#include "worker/learning.hpp"
#include "worker/urgency.hpp"

#include <optional>

namespace chika::jobs::detail {
namespace {

// How long to watch a running job before parking. Being woken costs several cache misses more than watching does.
constexpr uint64_t kWatchNanoseconds = 2000;
// An isolated wait can give up only if its job runs on another stack. That takes a fiber, so a wait that is nested
// deeper than this runs its job in place, and cannot give up.
constexpr uint32_t kMostIsolationsWithStacks = 64;

// For a job that is no longer unfinished.
void DeliverFromSlot(JobStore& store, Slot& slot, JobHandle job, EndState state, JobResult<>* result) {
    if (state == EndState::Ended(job.generation, WaitResult::Completed)) return;
    if (!state.HasEnded(job.generation)) return DeliverStale(result);
    if (state.Result() == WaitResult::Cancelled) return Deliver(ResultOf(WaitResult::Cancelled, {}), result);
    const Failure failure = store.GetFailures().Read(slot, job.generation);
    failure ? Deliver(ResultOf(WaitResult::Failed, failure), result) : DeliverStale(result);
}

// The stacks that are parked in this thread's isolated waits cannot go on before the current one either.
Failure FindCycleOnThread(const Context& context, JobHandle job) {
    Failure failure = FindCycle(context, context.Calls().Top(), job);
    for (const Isolation* each = IsolationOf(context); each != nullptr && !failure; each = each->Outer()) {
        if (each->Depth() >= kMostIsolationsWithStacks) break;
        if (&each->GetContext() == &context && each->OwnWaiter() != nullptr)
            failure = FindCycle(context, *each->OwnWaiter()->Top(), job);
    }
    return failure;
}

// Claims an ordinary job that is queued and is no loop. `seen` then names the queue that it was in.
CHIKA_INLINE bool TryClaimAwaited(Context& context, Slot& slot, JobHandle job, StartState& seen, Traits& traits) {
    seen = slot.Start().Load();
    traits = slot.GetTraits();
    if (!seen.Is(job.generation, StartState::kQueued) || !traits.IsOrdinaryAndPlain() ||
        !context.Calls().HasRoomForJob() ||
        !slot.Start().Replace(seen, StartState::Started(job.generation, context.Index()))) {
        return false;
    }
    if (seen.Number() == context.Index()) context.Deques().DropClaimed(context.Store(), job);
    CountClaim(context, seen.Number());
    return true;
}

// Returns the entry through which this thread could work on the job now, or 0.
Entry EntryToHelp(const Context& context, const Slot& slot, JobHandle job) {
    const StartState start = slot.Start().Load();
    const Traits traits = slot.GetTraits();
    const Entry entry = traits.Kind() == JobKind::Loop ? slot.NewestRange() : Pack(job);
    // The test of the end word comes last, since it shows that the traits and the range were still this job's.
    const bool isReady =
        !start.Is(job.generation, StartState::kCreated) && slot.End().Load().IsUnfinished(job.generation);
    return isReady && context.MayRunAwaited(traits) && !context.Store().IsStale(entry) ? entry : 0;
}

// Spinning pays only if another thread is in the middle of the job, and this one has nothing else to do.
void WatchBriefly(Context& context, const Slot& slot, JobHandle job) {
    if (context.GetRuntime().IsOversubscribed() || !slot.Start().Load().Is(job.generation, StartState::kClaimed))
        return;
    const bool isLoop = slot.GetTraits().Kind() == JobKind::Loop;
    if (!isLoop && !context.Deques().Ordinary().IsEmpty()) return;
    const auto isWorthWatching = [&](EndState end) {
        return end.IsUnfinished(job.generation) && (isLoop || !end.HasChildren());
    };
    Countdown watch(context.GetRuntime().TicksIn(kWatchNanoseconds));
    while (isWorthWatching(slot.End().Load()) && watch.TicksLeft() != 0) platform::Pause();
}

// The next fiber runs `handoff` first, unless it is 0. `own` is the isolation that this is the wait of, if any.
void ParkUntilEnded(Context& context, Slot& slot, JobHandle job, Entry handoff, JobResult<>* result,
                    Isolation* own = nullptr) {
    if (Failure cycle = FindCycleOnThread(context, job)) return Deliver({WaitResult::WouldDeadlock, cycle}, result);
    if (handoff == 0) PassUrgency(context, slot, job);
    BlockedCall call(&context, context.GetRuntime().Id());
    if (!Enlist(context.Store(), slot, job, call.GetWaiter(), result)) return;
    if (own != nullptr) own->SetOwnWaiter(call.GetWaiter());
    context.LeaveHandoff({handoff, Taking::InPlace});
    call.Block();
    Deliver(call.GetWaiter().TakeResult(), result);
}

// Works on the job for as long as this thread can, and then parks until it has ended.
void HelpOrPark(Context& context, Slot& slot, JobHandle job, JobResult<>* result) {
    // This thread will work on the loop, but the others should too.
    if (slot.GetTraits().Kind() == JobKind::Loop && !slot.GetTraits().IsOrdinary()) PassUrgency(context, slot, job);
    for (bool hasWatched = false;;) {
        const EndState state = slot.End().Load();
        if (!state.IsUnfinished(job.generation)) return DeliverFromSlot(context.Store(), slot, job, state, result);
        const Entry entry = EntryToHelp(context, slot, job);
        const bool hasRoom = context.Calls().HasRoomForJob();
        if (entry != 0 && hasRoom && context.Calls().Top().Job() != &slot && RunEntry(context, entry, Taking::InPlace))
            continue;
        if (hasWatched || entry != 0) return ParkUntilEnded(context, slot, job, hasRoom ? 0 : entry, result);
        WatchBriefly(context, slot, job);
        hasWatched = true;
    }
}

// Keeps the time in a Wait out of the waiting job's own time, and shows the wait in a trace.
class WaitTimer {
public:
    WaitTimer(Context& context, JobHandle job)
        : m_hooks(context.GetHooks()),
          m_waiting(context.Calls().Top()),
          m_job(m_hooks.IsCapturing() ? m_hooks.IdOf(job) : Pack(job)) {
        if (m_waiting.Job() == nullptr && !m_hooks.IsCapturing()) return;
        m_start = Ticks();
        if (m_hooks.IsCapturing()) RecordAt<EventKind::WaitBegin>(m_start, m_job);
    }
    WaitTimer(const WaitTimer&) = delete;
    WaitTimer& operator=(const WaitTimer&) = delete;
    ~WaitTimer() {
        if (m_start == 0) return;
        if (m_end == 0) m_end = Ticks();
        m_waiting.AddWaitedTicks(std::max(m_end, m_start) - m_start);
        if (m_hooks.IsCapturing()) RecordAt<EventKind::WaitEnd>(m_end, m_job);
    }

    // 0 if the clock was not read.
    [[nodiscard]] uint64_t Start() const { return m_start; }
    // Saves reading the clock again.
    void EndAt(uint64_t ticks) { m_end = ticks; }

private:
    const Hooks& m_hooks;
    Activation& m_waiting;
    const uint64_t m_job;  // as it is recorded
    uint64_t m_start = 0;
    uint64_t m_end = 0;
};

// For a shuffleSeed: lets some other ready jobs go first, as they might have done on other threads.
CHIKA_NOINLINE void ShuffleBeforeWaiting(Context& context, const Slot& slot, JobHandle job) {
    if (!MayStepAside(context) || slot.GetTraits().Priority() == JobPriority::High) return;
    while (slot.End().Load().IsUnfinished(job.generation) && context.GetShuffler().Below(3) != 0) {
        const Entry entry = TakeNearbyEntry(context);
        if (entry == 0) return;
        YieldTo(context, entry);
    }
}

// For an outside thread that holds a lease, as when a destructor that it runs waits.
CHIKA_NOINLINE void SleepUntilEnded(Context& context, Slot& slot, JobHandle job, JobResult<>* result) {
    BlockedCall call(nullptr, context.GetRuntime().Id(), false);
    if (!Enlist(context.Store(), slot, job, call.GetWaiter(), result)) return;
    call.Block();
    Deliver(call.GetWaiter().TakeResult(), result);
}

// `now` is a time at which the job was ready, or 0. The wait shares its clock reads with the job that it runs in place,
// which keeps a capture to three reads for each job.
CHIKA_INLINE void RunOrWaitTimed(Context& context, Slot& slot, JobHandle job, JobResult<>* result, WaitTimer& timer,
                                 uint64_t now) {
    StartState seen(0);
    Traits traits;
    if (TryClaimAwaited(context, slot, job, seen, traits)) {
        const bool isObserved = context.GetHooks().IsObserved(traits);
        const WaitResult outcome = isObserved ? CallTimed(context, slot, traits, seen.Number(), now)
                                              : CallClaimed(context, slot, traits, seen.Number());
        if (FinishInPlace(context, slot, traits, outcome)) return timer.EndAt(isObserved ? now : 0);
    }
    HelpOrPark(context, slot, job, result);
}

// For a wait outside any job, in a timed job, or during a capture.
void WaitObserved(Context& context, Slot& slot, JobHandle job, JobResult<>* result) {
    // A clock read can date only what was seen before it, because the thread may be preempted right after it.
    const bool wasReady = slot.Start().Load().Is(job.generation, StartState::kQueued);
    const bool hadCompleted = !wasReady && slot.End().Load() == EndState::Ended(job.generation, WaitResult::Completed);
    WaitTimer timer(context, job);
    uint64_t now = wasReady || hadCompleted ? timer.Start() : 0;
    const bool isInJob = context.Calls().HasJobs();
    if (isInJob && !context.GetHooks().IsAlwaysWatched()) {
        return hadCompleted ? timer.EndAt(now) : RunOrWaitTimed(context, slot, job, result, timer, now);
    }
    if (context.GetRole() == Role::Outside) return SleepUntilEnded(context, slot, job, result);
    if (!isInJob) context.Rounds().NoteWait();
    if (!isInJob && context.GetRole() == Role::Main) TrimFibers(context.GetRuntime());
    if (context.GetRole() == Role::Main && !isInJob && HasMainThreadWork(context)) {
        // The main thread's jobs often come first in a frame. A worker that is woken now is awake when they have ended.
        if (slot.Start().Load().Is(job.generation, StartState::kCreated))
            context.GetRuntime().GetSleepers().NotifyWorkers();
        PumpBeforeWaiting(context, job);
        now = 0;
    }
    if (hadCompleted) return timer.EndAt(now);
    std::optional<OuterCall> call;
    if (!isInJob) call.emplace(context, Pack(job));
    if (context.GetShuffler().IsOn()) [[unlikely]] {
        ShuffleBeforeWaiting(context, slot, job);
        now = 0;
    }
    RunOrWaitTimed(context, slot, job, result, timer, now);
}

}  // namespace

void Deliver(JobResult<> value, JobResult<>* result) {
    if (result != nullptr) {
        *result = std::move(value);
    } else {
        value.Take();
    }
}

void DeliverStale(JobResult<>* result) {
    Deliver({WaitResult::Stale, Failure(Failure::kStale)}, result);
}

bool Enlist(JobStore& store, Slot& slot, JobHandle job, Waiter& waiter, JobResult<>* result) {
    waiter.Await(Pack(job));
    EndState seen(0);
    if (WaiterList::Locked list(slot.Waiters()); slot.End().AdmitWaiters(job.generation, seen)) {
        list.Add(waiter, job.generation);
        return true;
    }
    DeliverFromSlot(store, slot, job, seen, result);
    return false;
}

CHIKA_NOINLINE void WaitForAnyJob(Context& context, Slot& slot, JobHandle job, JobResult<>* result) {
    if (slot.GetTraits().IsMeasured()) LearnFromWait(context, slot, job);
    if (context.GetHooks().IsObserved(context.Calls().Top().GetTraits()))
        return WaitObserved(context, slot, job, result);
    StartState seen(0);
    Traits traits;
    if (TryClaimAwaited(context, slot, job, seen, traits)) {
        FinishAndWait(context, slot, job, CallClaimed(context, slot, traits, seen.Number()), result);
    } else {
        HelpOrPark(context, slot, job, result);
    }
}

CHIKA_NOINLINE void FinishAndWait(Context& context, Slot& slot, JobHandle job, WaitResult outcome,
                                  JobResult<>* result) {
    if (!FinishInPlace(context, slot, slot.GetTraits(), outcome)) HelpOrPark(context, slot, job, result);
}

void WaitWithTimeout(Context& context, JobHandle job, uint64_t timeout, JobResult<>& result) {
    Slot* slot = context.Store().Slots().Find(job);
    if (slot == nullptr || !slot->End().Load().IsUnfinished(job.generation)) return WaitFor(context, job, &result);
    if (Failure cycle = FindCycleOnThread(context, job)) return Deliver({WaitResult::WouldDeadlock, cycle}, &result);
    if (timeout == 0) return Deliver({WaitResult::TimedOut, {}}, &result);
    const WaitTimer timer(context, job);
    std::optional<OuterCall> outer;
    if (!context.Calls().HasJobs()) outer.emplace(context);
    BlockedCall call(&context, context.GetRuntime().Id());
    call.GetWaiter().MakeTimed();
    if (!Enlist(context.Store(), *slot, job, call.GetWaiter(), &result)) return;
    const Deadlines::Deadline limit(context.GetDeadlines(), call.GetWaiter(), timeout);
    call.Block();
    result = call.GetWaiter().TakeResult();
}

void WaitIsolated(Context& context, JobHandle job, JobResult<>* result) {
    Isolation isolation(context);
    Slot* slot = context.Store().Slots().Find(job);
    if (slot == nullptr || isolation.Depth() >= kMostIsolationsWithStacks ||
        !slot->End().Load().IsUnfinished(job.generation)) {
        return WaitFor(context, job, result);
    }
    const WaitTimer timer(context, job);
    std::optional<OuterCall> call;
    if (!context.Calls().HasJobs()) call.emplace(context, Pack(job));
    ParkUntilEnded(context, *slot, job, EntryToHelp(context, *slot, job), result, &isolation);
}

}  // namespace chika::jobs::detail
