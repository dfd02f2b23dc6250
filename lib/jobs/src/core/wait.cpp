#include "core/wait.hpp"

#include "core/isolation.hpp"
#include "core/outer_call.hpp"
#include "core/parking.hpp"
#include "core/process_events.hpp"
#include "core/pump.hpp"
#include "core/take_entry.hpp"

#include <optional>
#include <string>

namespace chika::jobs::detail {
namespace {

// Being woken takes several cache misses more than watching the job does.
constexpr uint64_t kWatchNanoseconds = 2000;
// An isolated wait can give up only if its job runs on another stack. Those nested deeper than this save the stack.
constexpr uint32_t kMostIsolationsWithStacks = 64;

void DeliverFromSlot(Runtime& runtime, Slot& slot, JobHandle job, EndState state, Ending* ending) {
    if (state == EndState::Ended(job.generation, Outcome::Completed)) return;
    if (!state.HasEnded(job.generation)) return DeliverStale(ending);
    if (state.Result() == Outcome::Cancelled) return Deliver(EndingOf(Outcome::Cancelled, {}), ending);
    const Failure failure = runtime.failures.Read(slot, job.generation);
    failure ? Deliver(EndingOf(Outcome::Failed, failure), ending) : DeliverStale(ending);
}

// If the job ended first, this delivers its result and is false.
bool Enlist(Runtime& runtime, Slot& slot, JobHandle job, Waiter& waiter, Ending* ending) {
    waiter.awaited = Pack(job);
    waiter.generation = job.generation;
    EndState seen(0);
    if (WaiterList::Locked list(slot.waiters); slot.end.AdmitWaiters(job.generation, seen)) {
        list.Add(waiter);
        return true;
    }
    DeliverFromSlot(runtime, slot, job, seen, ending);
    return false;
}

// `found` is the awaited job or one of its descendants, on the stack that `top` tops.
CHIKA_NOINLINE Failure DescribeCycle(const Context& context, const Slot& awaited, const Frame& top,
                                     const Frame& found) {
    const auto nameOf = [](const Slot& slot) {
        return '"' + std::string(profiler::detail::NameText(slot.Name())) + '"';
    };
    std::string text = nameOf(awaited);
    const auto addWaiter = [&](const Frame& frame) {
        if (frame.below->slot != frame.slot || &frame == &found) text = nameOf(*frame.slot) + " waits for " + text;
        return &frame == &found;
    };
    if (&top != context.frame) AnyJobOnStack(*context.frame, addWaiter);
    AnyJobOnStack(top, addWaiter);
    if (found.slot != &awaited) text = nameOf(awaited) + " ends only after its descendant " + text;
    return {Failure::kUsage, "a job cannot wait for itself, an ancestor, or a job that waits for it: " + text,
            context.runtime.settings.allocator};
}

// The jobs on this stack and in its isolated waits, and their ancestors, cannot end before this wait does.
Failure FindCycle(const Context& context, const Slot& awaited, JobHandle job) {
    const bool mayBeAncestor = awaited.end.Load().HasChildren();
    Failure failure;
    const auto lookFrom = [&](const Frame& top) {
        return AnyJobOnStack(top, [&](const Frame& frame) {
            const bool closes = frame.slot == &awaited
                                    ? awaited.Generation() == job.generation
                                    : mayBeAncestor && context.runtime.ancestry.IsSelfOrAncestor(job, *frame.slot);
            if (closes) failure = DescribeCycle(context, awaited, top, frame);
            return closes;
        });
    };
    if (lookFrom(*context.frame)) return failure;
    for (const Isolation* each = context.thread->isolation; each != nullptr; each = each->outer) {
        if (each->depth >= kMostIsolationsWithStacks) break;
        if (&each->context == &context && each->waiter != nullptr && lookFrom(*each->frame)) break;
    }
    return failure;
}

// The entry by which this thread could work on the job now, or 0.
Entry EntryToHelp(const Context& context, const Slot& slot, JobHandle job) {
    const StartState start = slot.start.Load();
    const Traits traits = slot.GetTraits();
    const Entry entry = traits.Kind() == JobKind::Loop ? slot.range.load(kAcquire) : Pack(job);
    // The last test shows that the traits and the range were this job's.
    const bool ready = !start.Is(job.generation, StartState::kCreated) && slot.end.Load().IsUnfinished(job.generation);
    return ready && MayRunAwaited(context, traits) && !IsStale(context.runtime, entry) ? entry : 0;
}

// Worth it only for a job that another thread is in the middle of, when this one has nothing else to do.
void WatchBriefly(Context& context, const Slot& slot, JobHandle job) {
    if (context.runtime.oversubscribed || !slot.start.Load().Is(job.generation, StartState::kClaimed)) return;
    const bool isLoop = slot.GetTraits().Kind() == JobKind::Loop;
    if (!isLoop && !context.deque.IsEmpty()) return;
    const auto isWorthWatching = [&](EndState end) {
        return end.IsUnfinished(job.generation) && (isLoop || !end.HasChildren());
    };
    const uint64_t deadline = Ticks() + context.runtime.TicksIn(kWatchNanoseconds);
    while (isWorthWatching(slot.end.Load()) && Ticks() < deadline) platform::Pause();
}

// `own` is the isolation that this is the wait of, if any.
void ParkUntilEnded(Context& context, Slot& slot, JobHandle job, Entry handoff, Ending* ending,
                    Isolation* own = nullptr) {
    if (Failure cycle = FindCycle(context, slot, job)) return Deliver({WaitResult::WouldDeadlock, cycle}, ending);
    BlockedCall call(&context, context.runtime.id);
    if (Isolation* isolation = context.thread->isolation) isolation->needed.Insert(Pack(job));
    if (!Enlist(context.runtime, slot, job, call.waiter, ending)) return;
    if (own != nullptr) own->waiter = &call.waiter;
    context.handoff = {handoff, Taking::InPlace};
    call.Block();
    Deliver(std::move(call.waiter.ending), ending);
}

// Keeps the time in a Wait out of the waiting job's own, and shows it in a trace.
class WaitTimer {
public:
    WaitTimer(Context& context, JobHandle job) : m_context(context), m_frame(*context.frame), m_job(job) {
        if (m_frame.slot == nullptr && !context.IsCapturing()) return;
        m_start = Ticks();
        if (context.IsCapturing()) RecordAt<EventKind::WaitBegin>(m_start, Pack(job));
    }
    WaitTimer(const WaitTimer&) = delete;
    WaitTimer& operator=(const WaitTimer&) = delete;
    ~WaitTimer() {
        if (m_start == 0) return;
        if (m_end == 0) m_end = Ticks();
        m_frame.waitedTicks += m_end - m_start;
        if (m_context.IsCapturing()) RecordAt<EventKind::WaitEnd>(m_end, Pack(m_job));
    }

    // 0 if the clock was not read.
    [[nodiscard]] uint64_t Start() const { return m_start; }
    void EndAt(uint64_t ticks) { m_end = ticks; }

private:
    Context& m_context;
    Frame& m_frame;
    JobHandle m_job;
    uint64_t m_start = 0;
    uint64_t m_end = 0;
};

// Some of the other ready jobs go first, as they might have on other threads.
CHIKA_NOINLINE void ShuffleBeforeWaiting(Context& context, const Slot& slot, JobHandle job) {
    if (!MayYield(context) || slot.GetTraits().Priority() == JobPriority::High) return;
    while (slot.end.Load().IsUnfinished(job.generation) && context.shuffler.Below(3) != 0) {
        const Entry entry = TakeNearbyEntry(context);
        if (entry == 0) return;
        YieldTo(context, entry);
    }
}

CHIKA_NOINLINE void SleepUntilEnded(Context& context, Slot& slot, JobHandle job, Ending* ending) {
    BlockedCall call(nullptr, context.runtime.id, false);
    if (!Enlist(context.runtime, slot, job, call.waiter, ending)) return;
    call.Block();
    Deliver(std::move(call.waiter.ending), ending);
}

// `now` is a time at which the job was ready, or 0. Sharing clock reads with the job that runs in place keeps a capture
// to three a job.
CHIKA_INLINE void RunOrWaitTimed(Context& context, Slot& slot, JobHandle job, Ending* ending, WaitTimer& timer,
                                 uint64_t now) {
    StartState seen(0);
    Traits traits;
    if (TryClaimAwaited(context, slot, job, seen, traits)) {
        const bool observed = IsObserved(context, traits);
        const Outcome outcome = observed ? CallObserved(context, slot, traits, seen.Number(), now)
                                         : CallClaimed(context, slot, traits, seen.Number());
        if (FinishInPlace(context, slot, traits, outcome)) return timer.EndAt(observed ? now : 0);
    }
    HelpOrPark(context, slot, job, ending);
}

}  // namespace

void Deliver(Ending result, Ending* ending) {
    if (ending != nullptr) {
        *ending = std::move(result);
    } else {
        result.ThrowIfFailed();
    }
}

void DeliverStale(Ending* ending) {
    Deliver({WaitResult::Stale, Failure(Failure::kStale)}, ending);
}

void HelpOrPark(Context& context, Slot& slot, JobHandle job, Ending* ending) {
    for (bool watched = false;;) {
        const EndState state = slot.end.Load();
        if (!state.IsUnfinished(job.generation)) return DeliverFromSlot(context.runtime, slot, job, state, ending);
        const Entry entry = EntryToHelp(context, slot, job);
        const bool hasRoom = HasRoomForJob(context);
        if (entry != 0 && hasRoom && context.frame->slot != &slot && RunEntry(context, entry, Taking::InPlace)) {
            continue;
        }
        if (watched || entry != 0) return ParkUntilEnded(context, slot, job, hasRoom ? 0 : entry, ending);
        WatchBriefly(context, slot, job);
        watched = true;
    }
}

void WaitObserved(Context& context, Slot& slot, JobHandle job, Ending* ending) {
    // A reading of the clock can date only what was seen before it: the thread may be preempted right after.
    const bool wasReady = slot.start.Load().Is(job.generation, StartState::kQueued);
    const bool hadCompleted = !wasReady && slot.end.Load() == EndState::Ended(job.generation, Outcome::Completed);
    WaitTimer timer(context, job);
    uint64_t now = wasReady || hadCompleted ? timer.Start() : 0;
    if (context.HasFrames() && !context.isAlwaysWatched)
        return hadCompleted ? timer.EndAt(now) : RunOrWaitTimed(context, slot, job, ending, timer, now);
    if (context.role == Role::Outside) return SleepUntilEnded(context, slot, job, ending);
    if (context.role == Role::Main && !context.HasFrames() && HasMainThreadWork(context)) {
        PumpBeforeWaiting(context, job);
        now = 0;
    }
    if (hadCompleted) return timer.EndAt(now);
    std::optional<OuterCall> call;
    if (!context.HasFrames()) call.emplace(context, Pack(job));
    if (context.shuffler.IsOn()) [[unlikely]] {
        ShuffleBeforeWaiting(context, slot, job);
        now = 0;
    }
    RunOrWaitTimed(context, slot, job, ending, timer, now);
}

CHIKA_NOINLINE void WaitForAnyJob(Context& context, Slot& slot, JobHandle job, Ending* ending) {
    if (IsObserved(context, context.frame->traits)) return WaitObserved(context, slot, job, ending);
    StartState seen(0);
    Traits traits;
    if (TryClaimAwaited(context, slot, job, seen, traits)) {
        FinishAndWait(context, slot, job, CallClaimed(context, slot, traits, seen.Number()), ending);
    } else {
        HelpOrPark(context, slot, job, ending);
    }
}

CHIKA_NOINLINE void FinishAndWait(Context& context, Slot& slot, JobHandle job, Outcome outcome, Ending* ending) {
    if (!FinishInPlace(context, slot, slot.GetTraits(), outcome)) HelpOrPark(context, slot, job, ending);
}

void WaitUnbound(RuntimeHolder& holder, JobHandle job, Ending* ending, bool mayServe) {
    if (holder.BindResident() != nullptr || holder.IsBound()) return WaitFor(*t_thread.binding.context, job, ending);
    BlockedCall call(nullptr, holder.RuntimeId(), mayServe);
    {
        const ScopedContext context(holder);
        if (!context && holder.WasClosedByFork()) {
            return Deliver({WaitResult::WouldDeadlock, Failure(Failure::kUsage, kForkedMessage)}, ending);
        }
        Slot* slot = context ? context->runtime.slots.Find(job) : nullptr;
        if (slot == nullptr) return DeliverStale(ending);
        if (!slot->end.Load().IsUnfinished(job.generation)) return WaitFor(*context, job, ending);
        if (!Enlist(context->runtime, *slot, job, call.waiter, ending)) return NoteEndSeen(job);
    }
    // The lease is back by now, so waiters hold up neither Shutdown nor other outside threads.
    Record(EventKind::WaitBegin, Pack(job));
    call.Block();
    Record(EventKind::WaitEnd, Pack(job));
    Deliver(std::move(call.waiter.ending), ending);
}

void WaitIsolated(RuntimeHolder& holder, JobHandle job, Ending* ending) {
    Context* context = holder.BindResident();
    if (context == nullptr) return WaitUnbound(holder, job, ending, false);
    Isolation isolation(*context);
    Slot* slot = context->runtime.slots.Find(job);
    if (slot == nullptr || isolation.depth >= kMostIsolationsWithStacks ||
        !slot->end.Load().IsUnfinished(job.generation)) {
        return WaitFor(*context, job, ending);
    }
    const WaitTimer timer(*context, job);
    std::optional<OuterCall> call;
    if (!context->HasFrames()) call.emplace(*context, Pack(job));
    ParkUntilEnded(*context, *slot, job, EntryToHelp(*context, *slot, job), ending, &isolation);
}

}  // namespace chika::jobs::detail
