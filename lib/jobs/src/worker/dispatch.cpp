#include "worker/dispatch.hpp"

#include "job/finish.hpp"
#include "worker/push_entry.hpp"

namespace chika::jobs::detail {
namespace {

// Takes what a Finisher finds. For the scheduling loop it holds the last ready job back as the successor, which the
// loop can then run without a trip through the deque.
class Dispatcher {
public:
    Dispatcher(Context& context, bool fromLoop) : m_context(context), m_fromLoop(fromLoop) {}

    [[nodiscard]] bool MayOwe() const { return m_fromLoop; }

    CHIKA_INLINE void OnReady(Slot& slot, StartState seen, Traits traits) {
        if (!m_fromLoop || !traits.IsOrdinaryAndPlain() || traits.IsMeasured()) return Queue(slot, seen);
        PublishReady();
        m_successor = &slot;
        m_successorState = seen;
    }

    // The thread has taken this entry from a queue, so no other thread can find its job.
    void Hold(Entry entry) { m_held = entry; }
    [[nodiscard]] bool IsHolding() const { return m_held != 0; }

    void PublishReady() {
        if (m_held != 0) PutBack(m_context, std::exchange(m_held, 0));
        if (m_successor != nullptr) Queue(*std::exchange(m_successor, nullptr), m_successorState);
    }

    CHIKA_NOINLINE static void Wake(WaiterLink* next, WaitResult outcome, const Failure* failure) {
        while (next != nullptr) {
            auto& waiter = static_cast<Waiter&>(*std::exchange(next, next->Older()));
            if (outcome != WaitResult::Completed) waiter.SetResult(ResultOf(outcome, *failure));
            WakeWaiter(waiter);
        }
    }

    // Claims and returns the successor, unless the loop has something else to do first. Then it queues it.
    CHIKA_INLINE Slot* ClaimSuccessor() {
        if (m_successor == nullptr) return nullptr;
        if (HasUrgentWork(m_context) || m_context.Turns().IsDue() || HasWorkSource(m_context) ||
            MayBeHelpingIsolation(m_context) || m_context.GetShuffler().IsOn() ||
            m_context.Owed().Parent() != nullptr) {
            PublishReady();
            return nullptr;
        }
        if (!m_successor->Start().Replace(m_successorState,
                                          StartState::Started(m_successorState.Generation(), m_context.Index()))) {
            return nullptr;  // it has just been cancelled
        }
        m_context.Turns().TryCountJob();
        m_context.Counts().Subtract(Count::Held);
        m_context.Counts().Add(Count::LocalPops);
        return m_successor;
    }

private:
    void Queue(Slot& slot, StartState seen) {
        const Traits traits = slot.GetTraits();
        const JobHandle job{m_context.Store().Slots().IndexOf(slot), seen.Generation()};
        const Entry entry = traits.Kind() == JobKind::Loop ? slot.NewestRange() : Pack(job);
        const uint64_t now = m_context.GetHooks().IsObserved(traits) ? Ticks() : 0;
        if (now != 0) slot.SetReadyAt(now);
        if (!slot.Start().Replace(seen, StartState::Queued(job.generation, QueueFor(m_context, traits)))) return;
        m_context.Counts().Subtract(Count::Held);
        if (now != 0) m_context.GetHooks().OnEnqueue(job, traits, now);
        // A waiter that promotes the job either sees it queued, or has left its note by now. An ordinary job is never
        // promoted, so only the traits of other jobs are read again. If the job has been run meanwhile these may be
        // another job's traits, but then the entry is stale anyway.
        Push(m_context, entry, traits.IsOrdinary() ? traits : slot.GetTraits());
    }

    Context& m_context;
    bool m_fromLoop;
    Entry m_held = 0;
    Slot* m_successor = nullptr;  // it is ready, but its start word still says Created
    StartState m_successorState{0};
};

// Gives `begin` a Finisher, and completes what it began.
template <class Begin>
CHIKA_INLINE Slot* Finish(Context& context, bool fromLoop, Begin begin) {
    Dispatcher dispatcher(context, fromLoop);
    Finisher finisher(context, dispatcher);
    begin(finisher);
    finisher.EndSkipped();
    return dispatcher.ClaimSuccessor();
}

}  // namespace

Slot* FinishInFull(Context& context, Slot& slot, WaitResult outcome, bool fromLoop) noexcept {
    return Finish(context, fromLoop, [&](auto& finisher) { finisher.EndOwnPart(slot, outcome); });
}

Slot* SpreadCompletion(Context& context, Slot& slot, EndState seen, Slot* parent, bool fromLoop) noexcept {
    return Finish(context, fromLoop, [&](auto& finisher) { finisher.SpreadCompletion(slot, seen, parent); });
}

void CountOffPrerequisites(Context& context, JobHandle job, uint32_t count, WaitResult outcome) noexcept {
    Finish(context, false, [&](auto& finisher) { finisher.CountOff(job, count, outcome); });
}

void LeaveFamily(Context& context, Slot& slot, uint32_t references) noexcept {
    Finish(context, false, [&](auto& finisher) { finisher.Leave(slot, references); });
}

bool RepayParentHolding(Context& context, Entry entry) noexcept {
    Slot& parent = *context.Owed().Parent();
    const uint32_t references = context.Owed().TakeAll();
    if (references == 0) return true;
    Dispatcher dispatcher(context, false);
    dispatcher.Hold(entry);
    Finisher finisher(context, dispatcher);
    finisher.Leave(parent, references);
    finisher.EndSkipped();
    return dispatcher.IsHolding();
}

bool FailUnstarted(Context& context, JobHandle job, const Failure& failure) noexcept {
    bool hasFailed = false;
    Finish(context, false, [&](auto& finisher) { hasFailed = finisher.FailUnstarted(job, failure); });
    return hasFailed;
}

bool CancelJob(Context& context, JobHandle job, bool asksToStop) noexcept {
    bool hadNotStarted = false;
    Finish(context, false, [&](auto& finisher) { hadNotStarted = finisher.Cancel(job, asksToStop); });
    return hadNotStarted;
}

}  // namespace chika::jobs::detail
