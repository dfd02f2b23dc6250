// Wait: run the job in place if possible, else park. See "Waiting" in PROTOCOL.md.
#pragma once

#include "execute.hpp"
#include "gate.hpp"

namespace chika::jobs::detail {

// Sanitizers keep a shadow of every call on a stack, and theirs is smaller than ours.
inline constexpr uint32_t kMaximumDepth = 1000;

CHIKA_INLINE bool HasRoomForJob(const Context& context) {
    return context.frame->depth < kMaximumDepth && context.room.Contains(platform::StackPointer());
}

// Claims an ordinary plain job that is queued. `seen` then names its queue.
CHIKA_INLINE bool TryClaimAwaited(Context& context, Slot& slot, JobHandle job, StartState& seen, Traits& traits) {
    seen = slot.start.Load();
    traits = slot.GetTraits();
    if (!seen.Is(job.generation, StartState::kQueued) || !traits.IsOrdinaryAndPlain() || !HasRoomForJob(context) ||
        !slot.start.Replace(seen, StartState::Started(job.generation))) {
        return false;
    }
    if (context.deque.Newest() == Pack(job)) {
        context.deque.Pop();
        DropStaleEntries(context);
    }
    CountClaim(context, seen.Number());
    return true;
}

void WaitInFull(Context& context, Slot& slot, JobHandle job);
// Outside any job, in a timed one, or during a capture.
void WaitObserved(Context& context, Slot& slot, JobHandle job);
// For a thread that is not bound to the gate.
void WaitAsVisitor(Gate& gate, JobHandle job);
[[noreturn]] void ThrowInvalidHandle();

CHIKA_INLINE void WaitFor(Context& context, JobHandle job) {
    Slot* slot = context.runtime.slots.Find(job);
    if (slot == nullptr) [[unlikely]] {
        ThrowInvalidHandle();
    }
    if (IsObserved(context, context.frame->traits)) [[unlikely]] {
        WaitObserved(context, *slot, job);
        return;
    }
    StartState seen(0);
    Traits traits;
    if (TryClaimAwaited(context, *slot, job, seen, traits) &&
        FinishInPlace(context, *slot, traits, CallClaimed(context, *slot, traits, seen.Number()))) [[likely]] {
        return;
    }
    WaitInFull(context, *slot, job);
}

}  // namespace chika::jobs::detail
