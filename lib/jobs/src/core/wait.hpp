// Wait: run the job in place if possible, else park. See "Waiting" in PROTOCOL.md.
#pragma once

#include "core/execute.hpp"
#include "core/runtime_holder.hpp"

namespace chika::jobs::detail {

// Sanitizers keep a shadow of every call on a stack, and theirs is smaller than ours.
constexpr uint32_t kMaximumDepth = 1000;

CHIKA_INLINE bool HasRoomForJob(const Context& context) {
    return context.frame->depth < kMaximumDepth && context.room.Contains(platform::StackPointer());
}

// For a job that was claimed in place from this thread's deque. Dropping stale entries from the newest end keeps
// fork-join's deque as deep as its tree.
CHIKA_INLINE void DropEntry(Context& context, JobHandle job) {
    if (context.deque.Newest() != Pack(job)) {
        context.hasBuriedEntries = true;
        return;
    }
    context.deque.DropNewest();
    if (context.hasBuriedEntries) DropStaleEntries(context);
}

// Claims an ordinary plain job that is queued. `seen` then names its queue.
CHIKA_INLINE bool TryClaimAwaited(Context& context, Slot& slot, JobHandle job, StartState& seen, Traits& traits) {
    seen = slot.start.Load();
    traits = slot.GetTraits();
    if (!seen.Is(job.generation, StartState::kQueued) || !traits.IsOrdinaryAndPlain() || !HasRoomForJob(context) ||
        !slot.start.Replace(seen, StartState::Started(job.generation))) {
        return false;
    }
    if (seen.Number() == context.index) DropEntry(context, job);
    CountClaim(context, seen.Number());
    return true;
}

// Every wait leaves how it ended in `ending`, which comes in as Completed. If that is null it throws instead.
void Deliver(Ending result, Ending* ending);
void DeliverStale(Ending* ending);

void HelpOrPark(Context& context, Slot& slot, JobHandle job, Ending* ending);
// Outside any job, in a timed one, or during a capture.
void WaitObserved(Context& context, Slot& slot, JobHandle job, Ending* ending);
// For a thread that is not bound to the holder. See BlockedCall for `mayServe`.
void WaitUnbound(RuntimeHolder& holder, JobHandle job, Ending* ending, bool mayServe = true);
void WaitIsolated(RuntimeHolder& holder, JobHandle job, Ending* ending);

// For any job that is not the fork-join case below.
void WaitForAnyJob(Context& context, Slot& slot, JobHandle job, Ending* ending);
// The job's callable has been called in place, and its end needs more than one swap.
void FinishAndWait(Context& context, Slot& slot, JobHandle job, Outcome outcome, Ending* ending);

// Fork-join's case, kept nearly as cheap as a call: a bare job that is still in this thread's deque.
CHIKA_INLINE void WaitFor(Context& context, JobHandle job, Ending* ending) {
    const Runtime& runtime = context.runtime;
    if (!runtime.slots.Contains(job)) [[unlikely]] {
        return DeliverStale(ending);
    }
    Slot& slot = runtime.slots[job.index];
    const Traits traits = slot.GetTraits();
    StartState queued = StartState::Queued(job.generation, context.index);
    if (!traits.IsBare() || IsObserved(context, context.frame->traits) || !HasRoomForJob(context) ||
        runtime.phase.load(kRelaxed) == Phase::Cancelling ||
        !slot.start.Replace(queued, StartState::Started(job.generation))) [[unlikely]] {
        WaitForAnyJob(context, slot, job, ending);
        return;
    }
    DropEntry(context, job);
    context.counts.Add(Count::LocalPops);
    Frame frame = FrameFor(context, slot, traits);
    const Outcome outcome = Call(context, frame);
    if (outcome == Outcome::Completed) [[likely]] {
        context.counts.Add(Count::Completed);
        EndState untouched = EndState::Open(job.generation, false);
        if (slot.end.TryClose(untouched, Outcome::Completed)) [[likely]] {
            return;
        }
        context.counts.RetractCompletion();
    }
    FinishAndWait(context, slot, job, outcome, ending);
}

}  // namespace chika::jobs::detail
