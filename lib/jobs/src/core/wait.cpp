#include "core/wait.hpp"

#include "core/isolation.hpp"
#include "core/parking.hpp"
#include "core/pump.hpp"

namespace chika::jobs::detail {
namespace {

// Being woken takes several cache misses more than watching the job does.
constexpr uint64_t kWatchNanoseconds = 2000;

void Deliver(Outcome outcome, const std::exception_ptr& error) {
    if (outcome == Outcome::Cancelled) throw JobCancelledError();
    if (outcome == Outcome::Failed) std::rethrow_exception(error);
}

void DeliverFromSlot(Runtime& runtime, Slot& slot, JobHandle job, EndState state) {
    if (state == EndState::Ended(job.generation, Outcome::Completed)) return;
    if (!state.HasEnded(job.generation)) ThrowInvalidHandle();
    if (state.Result() == Outcome::Cancelled) throw JobCancelledError();
    const std::exception_ptr error = runtime.failures.Read(slot, job.generation);
    if (!error) ThrowInvalidHandle();
    std::rethrow_exception(error);
}

// If the job ended first, this delivers its result and is false.
bool Enlist(Context& context, Slot& slot, JobHandle job, Waiter& waiter) {
    const EdgeArena::Item edge = context.edges.Take(context.runtime.edges);
    EndState seen = slot.end.Load();
    if (AddEdge(edge, slot, job.generation, Edge::kWaiter, reinterpret_cast<uintptr_t>(&waiter), seen)) return true;
    DeliverFromSlot(context.runtime, slot, job, seen);
    return false;
}

void SleepUntilTold(Waiter& waiter) {
    while (waiter.done.load(kAcquire) == 0) platform::SleepWhileZero(waiter.done);
}

// The jobs on this stack, and their ancestors, cannot end before this wait does.
void RefuseCycle(const Context& context, const Slot& awaited) {
    const bool mayBeAncestor = awaited.end.Load().HasChildren();
    for (const Frame* frame = context.frame; frame->slot != nullptr; frame = frame->below) {
        const Slot* slot = frame->slot;
        while (slot != &awaited && mayBeAncestor && slot->GetTraits().HasParent()) {
            slot = &context.runtime.slots[slot->parent.load(kRelaxed)];
        }
        if (slot == &awaited)
            throw JobUsageError("a job cannot wait for itself, an ancestor, or a job that waits for it");
    }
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

void ParkUntilEnded(Context& context, Slot& slot, JobHandle job, Entry handoff) {
    RefuseCycle(context, slot);
    Waiter waiter;
    waiter.owner = &context;
    waiter.stack = context.stack;
    waiter.frame = context.frame;
    waiter.awaited = Pack(job);
    waiter.pumpEpoch = context.runtime.pumpEpoch.load(kRelaxed);
    if (context.isolation != nullptr) {
        waiter.isolationId = context.isolation->id;
        context.isolation->needed.insert(Pack(job));
    }
    if (!Enlist(context, slot, job, waiter)) return;
    context.handoff = handoff;
    Park(context, waiter);
    Deliver(waiter.outcome, waiter.error);
}

// Keeps the time in a Wait out of the waiting job's own, and shows it in a trace.
class WaitTimer {
public:
    WaitTimer(Context& context, JobHandle job) : m_context(context), m_frame(*context.frame), m_job(job) {
        if (m_frame.slot == nullptr && !context.IsCapturing()) return;
        m_start = Ticks();
        if (context.IsCapturing()) RecordAt(m_start, EventKind::WaitBegin, Pack(job));
    }
    WaitTimer(const WaitTimer&) = delete;
    WaitTimer& operator=(const WaitTimer&) = delete;
    ~WaitTimer() {
        if (m_start == 0) return;
        if (m_end == 0) m_end = Ticks();
        m_frame.waitedTicks += m_end - m_start;
        if (m_context.IsCapturing()) RecordAt(m_end, EventKind::WaitEnd, Pack(m_job));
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

// While it lives, workers know that the main thread is running jobs and minding its deque.
class Attendance {
public:
    explicit Attendance(Context& context) : m_idle(context.idle), m_wasIdle(m_idle.load(kRelaxed)) {
        if (m_wasIdle) m_idle.store(false, kRelaxed);
    }
    Attendance(const Attendance&) = delete;
    Attendance& operator=(const Attendance&) = delete;
    ~Attendance() {
        if (m_wasIdle) m_idle.store(true, kRelaxed);
    }

private:
    std::atomic<bool>& m_idle;
    bool m_wasIdle;
};

}  // namespace

void ThrowInvalidHandle() {
    throw InvalidJobHandleError();
}

void HelpOrPark(Context& context, Slot& slot, JobHandle job) {
    for (bool watched = false;;) {
        const EndState state = slot.end.Load();
        if (!state.IsUnfinished(job.generation)) {
            DeliverFromSlot(context.runtime, slot, job, state);
            return;
        }
        const Entry entry = EntryToHelp(context, slot, job);
        const bool hasRoom = HasRoomForJob(context);
        if (entry != 0 && hasRoom && context.frame->slot != &slot && RunEntry(context, entry, Taking::InPlace))
            continue;
        if (watched || entry != 0) {
            ParkUntilEnded(context, slot, job, hasRoom ? 0 : entry);
            return;
        }
        WatchBriefly(context, slot, job);
        watched = true;
    }
}

void WaitObserved(Context& context, Slot& slot, JobHandle job) {
    WaitTimer timer(context, job);
    if (context.role == Role::Outside) {
        Waiter waiter;
        if (Enlist(context, slot, job, waiter)) SleepUntilTold(waiter);
        Deliver(waiter.outcome, waiter.error);
        return;
    }
    // Sharing clock reads with the job that runs in place keeps a capture to three a job.
    uint64_t now = timer.Start();
    if (context.role == Role::Main && context.frame->slot == nullptr && HasMainThreadWork(context)) {
        PumpBeforeWaiting(context, job);
        now = 0;
    }
    if (slot.end.Load() == EndState::Ended(job.generation, Outcome::Completed)) {
        timer.EndAt(now);
        return;
    }
    const Attendance attendance(context);
    StartState seen(0);
    Traits traits;
    if (TryClaimAwaited(context, slot, job, seen, traits)) {
        const bool observed = IsObserved(context, traits);
        const Outcome outcome = observed ? CallObserved(context, slot, traits, seen.Number(), now)
                                         : CallClaimed(context, slot, traits, seen.Number());
        if (FinishInPlace(context, slot, traits, outcome)) {
            timer.EndAt(observed ? now : 0);
            return;
        }
    }
    HelpOrPark(context, slot, job);
}

CHIKA_NOINLINE void WaitForAnyJob(Context& context, Slot& slot, JobHandle job) {
    if (IsObserved(context, context.frame->traits)) {
        WaitObserved(context, slot, job);
        return;
    }
    StartState seen(0);
    Traits traits;
    if (TryClaimAwaited(context, slot, job, seen, traits)) {
        FinishAndWait(context, slot, job, CallClaimed(context, slot, traits, seen.Number()));
    } else {
        HelpOrPark(context, slot, job);
    }
}

CHIKA_NOINLINE void FinishAndWait(Context& context, Slot& slot, JobHandle job, Outcome outcome) {
    if (!FinishInPlace(context, slot, slot.GetTraits(), outcome)) HelpOrPark(context, slot, job);
}

void WaitAsVisitor(RuntimeHolder& holder, JobHandle job) {
    Waiter waiter;
    {
        const ScopedContext context(holder);
        if (!context) ThrowInvalidHandle();
        Slot* slot = context->runtime.slots.Find(job);
        if (context->role != Role::Outside || slot == nullptr || !slot->end.Load().IsUnfinished(job.generation)) {
            WaitFor(*context, job);
            return;
        }
        if (!Enlist(*context, *slot, job, waiter)) return;
    }
    // The lease is back by now, so sleepers hold up neither Shutdown nor other outside threads.
    Record(EventKind::WaitBegin, Pack(job));
    SleepUntilTold(waiter);
    Record(EventKind::WaitEnd, Pack(job));
    Deliver(waiter.outcome, waiter.error);
}

}  // namespace chika::jobs::detail
