// Claiming a job and calling it.
#pragma once

#include "core/finish.hpp"

namespace chika::jobs::detail {

// The user's code is over for a job that threw. Call it inside the handler.
void KeepCurrentException(Context& context, const Frame& frame) noexcept;
// For a handler. Aborts if the exception has passed through a ParallelInvoke that was compiled without exceptions, and
// so has left a part on offer.
void RefuseSkippedFrames(const Context& context, const Frame* top) noexcept;

// Calls a job that is timed, traced, or caught by CancelPending. `now` is the time, or 0 if the caller has not read the
// clock, and comes back as the time of the end.
Outcome CallObserved(Context& context, Slot& slot, Traits traits, uint32_t queue, uint64_t& now) noexcept;

CHIKA_INLINE Outcome Call(Context& context, Frame& frame) noexcept {
    Slot& slot = *frame.slot;
    CHIKA_ASSERT(slot.start.Load().Is(slot.Generation(), StartState::kClaimed) && frame.below == context.frame);
    context.frame = &frame;
    const bool returned =
        Guarded([&] { slot.ops->invoke(slot.callable, nullptr); }, [&] { KeepCurrentException(context, frame); });
    CHIKA_ASSERT(context.frame == &frame);
    context.frame = frame.below;
    return returned ? Outcome::Completed : Outcome::Failed;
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

// Claims what the entry names and runs it. False if there was nothing to claim.
bool RunEntry(Context& context, Entry entry, Taking taking) noexcept;

// A job that is running, or has children that are, will end no better than this.
void ReportOutcome(Slot& slot, Outcome outcome) noexcept;
void FailJob(Runtime& runtime, Slot& slot, const Failure& failure) noexcept;
// For whatever is on top of the stack: a job, a chunk or a part.
void FailCurrentWork(Context& context, Failure failure) noexcept;

// Whether work that runs in place may let other jobs go first.
inline bool MayYield(const Context& context) {
    return context.pump == nullptr && context.thread->isolation == nullptr;
}

// Whether this thread may run a job that it waits for. Unlike helping, that covers Low jobs.
inline bool MayRunAwaited(const Context& context, Traits traits) {
    if (context.role != Role::Main) return traits.Target() != JobTarget::MainThread;
    return traits.Target() != JobTarget::WorkerOnly || context.runtime.workerCount == 0;
}

}  // namespace chika::jobs::detail
