// Claiming a job and calling it.
#pragma once

#include "core/finish.hpp"

namespace chika::jobs::detail {

// The user's code is over for a job that threw. Call it inside the handler.
void KeepCurrentException(Context& context, Slot& slot) noexcept;

// Calls a job that is timed, traced, or caught by CancelPending. `now` is the time, or 0 if the caller has not read the
// clock, and comes back as the time of the end.
Outcome CallObserved(Context& context, Slot& slot, Traits traits, uint32_t queue, uint64_t& now) noexcept;

CHIKA_INLINE Outcome Call(Context& context, Frame& frame) noexcept {
    Slot& slot = *frame.slot;
    Outcome outcome = Outcome::Completed;
    context.frame = &frame;
    try {
        slot.ops->invoke(slot.callable, nullptr);
    } catch (...) {
        KeepCurrentException(context, slot);
        outcome = Outcome::Failed;
    }
    context.frame = frame.below;
    return outcome;
}

CHIKA_INLINE Frame FrameFor(const Context& context, Slot& slot, Traits traits) {
    return {context.frame, &slot, traits, context.frame->depth + 1};
}

CHIKA_INLINE Outcome CallClaimed(Context& context, Slot& slot, Traits traits, uint32_t queue) noexcept {
    if (IsObserved(context, traits) || context.runtime.phase.load(kRelaxed) == Phase::Cancelling) [[unlikely]] {
        uint64_t now = 0;
        return CallObserved(context, slot, traits, queue, now);
    }
    Frame frame = FrameFor(context, slot, traits);
    return Call(context, frame);
}

// Ends a job that ran in place. True if it is known to have completed.
CHIKA_INLINE bool FinishInPlace(Context& context, Slot& slot, Traits traits, Outcome outcome) {
    Slot* none = nullptr;
    if (outcome == Outcome::Completed && TryCompletePlainly(context, slot, traits, false, none)) [[likely]] {
        return true;
    }
    FinishInFull(context, slot, outcome, false);
    return false;
}

// How an entry came to this thread.
enum class Taking {
    FromQueue,  // by the scheduling loop, which removed it
    Stolen,     // the same, as the first of a haul
    Singly,     // by the loop, but no dependent may be run directly after it
    InPlace,    // by a wait, and it is still in some queue
};

// Claims what the entry names and runs it. False if there was nothing to claim.
bool RunEntry(Context& context, Entry entry, Taking taking) noexcept;

// Whether this thread may run a job that it waits for. Unlike helping, that covers Low jobs.
inline bool MayRunAwaited(const Context& context, Traits traits) {
    if (context.role != Role::Main) return traits.Target() != JobTarget::MainThread;
    return traits.Target() != JobTarget::WorkerOnly || context.runtime.workerCount == 0;
}

}  // namespace chika::jobs::detail
