#include "core/finish.hpp"

#include "core/edges.hpp"
#include "core/messages.hpp"
#include "core/parking.hpp"

#include <algorithm>

namespace chika::jobs::detail {
namespace {

// All that follows from one job's end on this thread.
class EndPropagation {
public:
    EndPropagation(Context& context, bool fromLoop)
        : m_context(context), m_runtime(context.runtime), m_fromLoop(fromLoop) {}

    // The job's callable has returned, or never will run.
    void EndOwnPart(Slot& slot, Outcome outcome) {
        if (slot.end.Seal()) {
            Conclude(slot, outcome);
        } else {
            slot.family.Report(outcome);
            Leave(slot, 1);
        }
    }

    // Repays in the same step whatever this thread owes the job.
    void Leave(Slot& slot, uint32_t shares) {
        if (m_context.owed.Parent() == &slot) shares += m_context.owed.TakeAll();
        if (const auto outcome = slot.family.Leave(shares)) Conclude(slot, *outcome);
    }

    // The first step after the closing swap, since it also waits for a thread that is walking the job's edges.
    CHIKA_INLINE static WaiterLink* TakeWaiters(Slot& slot, EndState seen) {
        return seen.HasWaiters() ? WaiterList::Locked(slot.waiters).Take(seen.Generation()) : nullptr;
    }

    // `failure` matters only if the job failed.
    CHIKA_INLINE void Tell(WaiterLink* waiters, uint32_t firstEdge, Outcome outcome, const Failure* failure) {
        if (firstEdge != 0) PrefetchPast(firstEdge);
        for (uint32_t id = firstEdge; id != 0;) {
            Edge& edge = m_runtime.edges[id];
            const JobHandle dependent = Unpack(edge.dependent.load(kRelaxed));
            id = edge.next.load(kRelaxed);
            edge.Vacate();
            if (outcome == Outcome::Failed) PassFailure(dependent, *failure);
            CountOff(dependent, 1, outcome);
        }
        if (waiters != nullptr) WakeAll(waiters, outcome, failure);
    }

    CHIKA_INLINE void CountOff(JobHandle job, uint32_t count, Outcome outcome) {
        Slot& slot = m_runtime.slots[job.index];
        StartState seen(0);
        platform::PrefetchForWrite(&slot);  // or the line comes twice, once to read and once to write
        if (!slot.start.CountOff(job.generation, count, outcome, seen)) return;

        // If the job has been cancelled meanwhile these may be another's traits, but then Replace fails.
        const Traits traits = slot.GetTraits();
        const Outcome worst = std::max(seen.Prerequisites(), outcome);
        if (worst != Outcome::Completed && traits.Policy() != JobFailurePolicy::RunAnyway) [[unlikely]] {
            Skip(slot, seen, traits.Policy() == JobFailurePolicy::Propagate ? worst : Outcome::Cancelled);
        } else if (m_fromLoop && traits.IsOrdinaryAndPlain()) {
            QueueSuccessor();
            m_successor = &slot;
            m_successorState = seen;
        } else {
            Queue(slot, seen);
        }
    }

    bool Skip(Slot& slot, StartState& seen, Outcome outcome) {
        const bool wasHeld = seen.Is(seen.Generation(), StartState::kCreated);
        if (!slot.start.Replace(seen, StartState::Skipped(seen.Generation(), outcome))) return false;
        if (slot.GetTraits().Kind() != JobKind::Counter) {
            m_context.counts.Add(Count::Skipped);
            if (wasHeld) m_context.counts.Subtract(Count::Held);
        }
        slot.nextToEnd = std::exchange(m_skipped, &slot);
        return true;
    }

    // Also before a parent is left, whose destructor may wait for these jobs. None that a prerequisite's end has
    // skipped has a parent, so this nests only once.
    CHIKA_INLINE void EndSkipped() {
        if (m_skipped != nullptr) [[unlikely]] {
            EndEachSkipped();
        }
    }

    // The last step. Gives a dependent to run next only if the caller is the scheduling loop.
    CHIKA_INLINE Slot* Settle() {
        EndSkipped();
        if (m_successor == nullptr) return nullptr;
        if (HasUrgentWork(m_context) || m_context.turns.IsDue() || m_context.pump != nullptr ||
            m_context.thread->isolation != nullptr || m_context.shuffler.IsOn()) {
            QueueSuccessor();
            return nullptr;
        }
        if (!m_successor->start.Replace(m_successorState, StartState::Started(m_successorState.Generation()))) {
            return nullptr;
        }
        m_context.turns.TryCountJob();
        m_context.counts.Subtract(Count::Held);
        m_context.counts.Add(Count::LocalPops);
        return m_successor;
    }

private:
    // Edges lie in the order that they were made, which is roughly the order that a graph runs in.
    CHIKA_INLINE void PrefetchPast(uint32_t id) const {
        constexpr uint32_t kAhead = 12;
        if (id % kEdgeBlockSize >= kEdgeBlockSize - 3 * kAhead) return;
        const Edge* ahead = &m_runtime.edges[id] + kAhead;
        const Entry dependent = ahead->dependent.load(kRelaxed);
        if (dependent == 0) return;
        platform::PrefetchForWrite(ahead + 2 * kAhead);
        platform::PrefetchForWrite(&m_runtime.slots[Unpack(dependent).index]);
    }

    CHIKA_NOINLINE static void WakeAll(WaiterLink* next, Outcome outcome, const Failure* failure) {
        while (next != nullptr) {
            auto& waiter = static_cast<Waiter&>(*std::exchange(next, next->older));
            if (outcome != Outcome::Completed) waiter.ending = EndingOf(outcome, *failure);
            WakeWaiter(waiter);
        }
    }

    void QueueSuccessor() {
        if (m_successor != nullptr) Queue(*std::exchange(m_successor, nullptr), m_successorState);
    }

    void Queue(Slot& slot, StartState seen) {
        const Traits traits = slot.GetTraits();
        const JobHandle job{m_runtime.slots.IndexOf(slot), seen.Generation()};
        const Entry entry = traits.Kind() == JobKind::Loop ? slot.range.load(kAcquire) : Pack(job);
        const uint64_t now = IsObserved(m_context, traits) ? Ticks() : 0;
        if (now != 0) slot.readyAt.store(now, kRelaxed);
        if (!slot.start.Replace(seen, StartState::Queued(job.generation, QueueFor(m_context, traits)))) return;
        m_context.counts.Subtract(Count::Held);
        if (now != 0) NoteEnqueue(m_context, job, traits, now);
        Push(m_context, entry, traits);
    }

    void PassFailure(JobHandle dependent, const Failure& failure) {
        Slot& slot = m_runtime.slots[dependent.index];
        if (slot.GetTraits().Policy() != JobFailurePolicy::Propagate) return;
        m_runtime.failures.OfferIfCreated(slot, dependent.generation, failure);
    }

    CHIKA_NOINLINE void EndEachSkipped() {
        while (m_skipped != nullptr) {
            Slot& slot = *std::exchange(m_skipped, m_skipped->nextToEnd);
            const Outcome outcome = slot.start.Load().Prerequisites();
            if (slot.GetTraits().Kind() != JobKind::Loop) {
                EndOwnPart(slot, outcome);
                continue;
            }
            // A loop's own share belongs to its first range.
            slot.family.Report(outcome);
            if (RangeOf(m_runtime, slot.range.load(kRelaxed)).pins.Leave()) Leave(slot, 1);
        }
    }

    // The job and its children are over. Goes on to each ancestor for which it was the last.
    void Conclude(Slot& first, Outcome firstOutcome) {
        Slot* slot = &first;
        for (std::optional<Outcome> outcome = firstOutcome; outcome; outcome = slot->family.Leave()) {
            slot = Publish(*slot, *outcome);
            if (slot == nullptr || (m_fromLoop && m_context.owed.TryAdd(*slot))) return;
            EndSkipped();
        }
    }

    // Returns the parent, which by then knows the outcome.
    Slot* Publish(Slot& slot, Outcome outcome) {
        const Traits traits = slot.GetTraits();
        Slot* parent = m_runtime.slots.ParentOf(slot);
        // Other threads must be able to reach the successor before the user's code runs.
        if (slot.ops->destroy != nullptr || outcome != Outcome::Completed) QueueSuccessor();
        DestroyCallable(slot);
        if (outcome != Outcome::Completed) [[unlikely]] {
            PublishUncompleted(slot, outcome, traits.IsQuietChild() ? nullptr : parent);
            return parent;
        }
        if (m_context.IsCapturing()) NoteUnusualEnd(slot, m_runtime.slots.HandleOf(slot), outcome, {});
        m_context.counts.Add(CountFor(traits, outcome));
        const EndState seen = slot.end.Close(outcome);
        // Before the others are told: a waiter that wakes may need the slot.
        if (seen.IsDetached()) Recycle(m_context, slot, traits);
        Tell(TakeWaiters(slot, seen), seen.FirstEdge(), outcome, nullptr);
        return parent;
    }

    // `parent` is null unless it takes the outcome.
    CHIKA_NOINLINE void PublishUncompleted(Slot& slot, Outcome outcome, Slot* parent) {
        const Traits traits = slot.GetTraits();
        const JobHandle job = m_runtime.slots.HandleOf(slot);
        const bool failed = outcome == Outcome::Failed;
        if (!failed) m_runtime.failures.Remove(slot);
        const Failure failure = failed ? m_runtime.failures.Read(slot, job.generation) : Failure();
        if (m_context.IsCapturing()) NoteUnusualEnd(slot, job, outcome, failure);

        // The handler may schedule, so Drain must not finish before it has.
        if (failed) m_runtime.failuresBeingReported.fetch_add(1, kSeqCst);
        m_context.counts.Add(CountFor(traits, outcome));
        EndState seen(0);
        WaiterLink* waiters = nullptr;
        const auto close = [&] {
            seen = slot.end.Close(outcome);
            waiters = TakeWaiters(slot, seen);
            return failed && (parent != nullptr || HasLiveDependent(seen.FirstEdge()));
        };
        failed ? m_runtime.failures.Publish(slot, close) : static_cast<void>(close());
        if (seen.IsDetached() && failed) {
            const RecordedDestruction handler(m_context, job);
            RecycleFailed(m_context, slot, true);
        } else if (seen.IsDetached()) {
            Recycle(m_context, slot, traits);
        }
        if (failed) m_runtime.failuresBeingReported.fetch_sub(1, kSeqCst);

        // A child's failure reaches the parent before any that it causes through a dependent sibling.
        if (parent != nullptr && failed) m_runtime.failures.Offer(*parent, failure);
        if (parent != nullptr) parent->family.Report(outcome);
        Tell(waiters, seen.FirstEdge(), outcome, &failure);
    }

    void DestroyCallable(Slot& slot) {
        if (slot.ops->destroy == nullptr) return;
        const UserCallback callback(m_context);
        m_context.IsCapturing() ? DestroyRecorded(slot) : slot.ops->destroy(slot.callable);
    }

    CHIKA_NOINLINE void DestroyRecorded(Slot& slot) {
        const RecordedDestruction destruction(m_context, m_runtime.slots.HandleOf(slot));
        slot.ops->destroy(slot.callable);
    }

    [[nodiscard]] bool HasLiveDependent(uint32_t firstEdge) const {
        for (uint32_t id = firstEdge; id != 0; id = m_runtime.edges[id].next.load(kRelaxed)) {
            if (IsLiveEdge(m_runtime, m_runtime.edges[id])) return true;
        }
        return false;
    }

    static Count CountFor(Traits traits, Outcome outcome) {
        if (traits.Kind() == JobKind::Counter) return Count::CountersClosed;
        if (outcome == Outcome::Completed) return Count::Completed;
        return outcome == Outcome::Failed ? Count::Failed : Count::Cancelled;
    }

    Context& m_context;
    Runtime& m_runtime;
    bool m_fromLoop;
    Slot* m_skipped = nullptr;  // claimed, and yet to be ended
    // Ready but still Created, until it is known whether this thread will run it next.
    Slot* m_successor = nullptr;
    StartState m_successorState{0};
};

}  // namespace

Slot* FinishInFull(Context& context, Slot& slot, Outcome outcome, bool fromLoop) noexcept {
    EndPropagation propagation(context, fromLoop);
    propagation.EndOwnPart(slot, outcome);
    return propagation.Settle();
}

Slot* SpreadCompletion(Context& context, Slot& slot, EndState seen, Slot* parent, bool fromLoop) noexcept {
    EndPropagation propagation(context, fromLoop);
    propagation.Tell(EndPropagation::TakeWaiters(slot, seen), seen.FirstEdge(), Outcome::Completed, nullptr);
    if (parent != nullptr && !(fromLoop && context.owed.TryAdd(*parent))) {
        propagation.EndSkipped();
        propagation.Leave(*parent, 1);
    }
    return propagation.Settle();
}

void CountOffPrerequisites(Context& context, JobHandle job, uint32_t count, Outcome outcome) noexcept {
    EndPropagation propagation(context, false);
    propagation.CountOff(job, count, outcome);
    propagation.Settle();
}

void LeaveFamily(Context& context, Slot& slot, uint32_t shares) noexcept {
    EndPropagation propagation(context, false);
    propagation.Leave(slot, shares);
    propagation.Settle();
}

bool CancelJob(Context& context, JobHandle job, bool askToStop) noexcept {
    Slot* slot = context.runtime.slots.Find(job);
    if (slot == nullptr || !job.IsValid()) return false;
    for (StartState seen = slot->start.Load(); seen.Generation() == job.generation;) {
        if (seen.Is(job.generation, StartState::kClaimed)) {
            if (!askToStop || seen.IsAskedToStop()) return false;
            if (!slot->start.Replace(seen, seen.AskedToStop())) continue;
            context.runtime.ancestry.NoteStopRequest();
            return false;
        }
        EndPropagation propagation(context, false);
        const bool isCounter = slot->GetTraits().Kind() == JobKind::Counter;
        const bool hasEdges = seen.Is(job.generation, StartState::kCreated) && !isCounter;
        if (!propagation.Skip(*slot, seen, Outcome::Cancelled)) continue;
        if (!isCounter && context.IsCapturing()) Record(EventKind::CountDown, Pack(job));
        if (hasEdges) NoteDeadEdges(context.runtime, seen.Number());
        propagation.Settle();
        return true;
    }
    return false;
}

void Discard(Context& context, Slot& slot) noexcept {
    Runtime& runtime = context.runtime;
    Slot* parent = runtime.slots.ParentOf(slot);
    // Nobody else has the handle, so nobody else has a pin, a share or an edge.
    if (slot.GetTraits().Kind() == JobKind::Loop) RangeOf(runtime, slot.range.load(kRelaxed)).pins.Leave();
    {
        const UserCallback callback(context);
        if (slot.ops->destroy != nullptr) slot.ops->destroy(slot.callable);
    }
    slot.end.Reset(EndState::Free(slot.Generation()));
    RecycleFailed(context, slot, false);
    if (parent != nullptr) LeaveFamily(context, *parent, 1);
}

void RecycleFailed(Context& context, Slot& slot, bool report) noexcept {
    Runtime& runtime = context.runtime;
    const uint32_t name = slot.Name();
    const UserCallback callback(context);
    const KeptFailure kept = runtime.failures.Remove(slot);
    Recycle(context, slot, slot.GetTraits());
    if (report && !kept.taken) ReportUnhandledFailure(runtime.settings, name, kept.failure);
}

}  // namespace chika::jobs::detail
