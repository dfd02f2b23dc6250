// Calling a job that this thread has claimed, and failing it.
#pragma once

#include "job/job_thread.hpp"

namespace chika::jobs::detail {

// Stores the exception that is being handled as the failure of the job that threw it.
void KeepCurrentException(JobThread& thread, const Activation& activation) noexcept;
// For a handler. Aborts if the exception has passed through a ParallelInvoke that was compiled without exceptions,
// because that call has left a part on offer whose stack is gone.
void AbortIfActivationsSkipped(const JobThread& thread, const Activation& expectedTop) noexcept;

// Calls the job's callable and nothing more. Returns Completed, or Failed if it threw.
CHIKA_INLINE WaitResult Call(JobThread& thread, Activation& activation) noexcept {
    Slot& slot = *activation.Job();
    CHIKA_ASSERT(slot.Start().Load().Is(slot.Generation(), StartState::kClaimed));
    thread.Calls().Push(activation);
    const bool returned = Guarded([&] { slot.Ops().invoke(slot.Callable(), nullptr); },
                                  [&] { KeepCurrentException(thread, activation); });
    thread.Calls().Pop(activation);
    return returned ? WaitResult::Completed : WaitResult::Failed;
}

// The same for a job that is timed or recorded. `queue` is where it was claimed from. `now` is the time, and comes back
// as the time at which the job returned.
CHIKA_INLINE WaitResult CallObserved(JobThread& thread, Slot& slot, Traits traits, uint32_t queue,
                                     uint64_t& now) noexcept {
    Hooks& hooks = thread.GetHooks();
    const uint64_t start = now;
    hooks.OnClaim(slot, traits, queue, start);
    hooks.OnCall(slot, start);
    Activation activation(thread.Calls().Top(), &slot, traits);
    const WaitResult outcome = Call(thread, activation);
    now = hooks.OnReturn(slot);
    hooks.AddExecutionTime(traits, std::max(now, start) - start, activation.WaitedTicks());
    return outcome;
}

// Makes sure that a job which is running, or has children that are, ends no better than `outcome`.
void ReportOutcome(Slot& slot, WaitResult outcome) noexcept;
void FailJob(JobStore& store, Slot& slot, const Failure& failure) noexcept;
// Fails whatever is on top of the stack: a job, a loop or a part.
void FailCurrentWork(JobThread& thread, Failure failure) noexcept;

}  // namespace chika::jobs::detail
