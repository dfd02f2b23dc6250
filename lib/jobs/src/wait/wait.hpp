// Wait runs the awaited job in place if it can, and otherwise parks. See "A Wait, step by step" in PROTOCOL.md.
//
// Each wait here takes a pointer to a result, which comes in as Completed. If the pointer is null, a wait that does not
// complete throws instead.
#pragma once

#include "wait/parking.hpp"
#include "worker/run_entry.hpp"

namespace chika::jobs::detail {

void Deliver(JobResult<> value, JobResult<>* result);
void DeliverStale(JobResult<>* result);

// Puts the waiter in the job's list. If the job has already ended, it delivers the job's result and returns false.
bool Enlist(JobStore& store, Slot& slot, JobHandle job, Waiter& waiter, JobResult<>* result);

// A wait in which the thread runs only what the job needs.
void WaitIsolated(Context& context, JobHandle job, JobResult<>* result);

// A wait that gives up after `timeout` ticks. The result is then TimedOut.
void WaitWithTimeout(Context& context, JobHandle job, uint64_t timeout, JobResult<>& result);

// For any job but the fork-join case below.
void WaitForAnyJob(Context& context, Slot& slot, JobHandle job, JobResult<>* result);
// For a job whose callable has been called in place, and whose end needs more than one compare-and-swap.
void FinishAndWait(Context& context, Slot& slot, JobHandle job, WaitResult outcome, JobResult<>* result);

// The start of every Wait. It handles fork-join's case itself, for little more than the cost of a call: an untimed job
// with default options and no parent or destructor, which an untimed job awaits while it is in this thread's deque.
CHIKA_INLINE void WaitFor(Context& context, JobHandle job, JobResult<>* result) {
    const JobStore& store = context.Store();
    if (!store.Slots().Contains(job)) [[unlikely]] {
        return DeliverStale(result);
    }
    Slot& slot = store.Slots()[job.index];
    const Traits traits = slot.GetTraits();
    StartState queued = StartState::Queued(job.generation, context.Index());
    if (!traits.IsBare() || context.GetHooks().IsObserved(context.Calls().Top().GetTraits()) ||
        !context.Calls().HasRoomForJob() || store.Shutdown().IsCancelling() ||
        !slot.Start().Replace(queued, StartState::Started(job.generation, context.Index()))) [[unlikely]] {
        WaitForAnyJob(context, slot, job, result);
        return;
    }
    context.Deques().DropClaimed(store, job);
    context.Counts().Add(Count::LocalPops);
    Activation activation(context.Calls().Top(), &slot, traits);
    const WaitResult outcome = Call(context, activation);
    if (outcome == WaitResult::Completed) [[likely]] {
        context.Counts().Add(Count::Completed);
        EndState untouched = EndState::Open(job.generation, false);
        if (slot.End().TryClose(untouched, WaitResult::Completed)) [[likely]] {
            return;
        }
        context.Counts().RetractCompletion();
    }
    FinishAndWait(context, slot, job, outcome, result);
}

}  // namespace chika::jobs::detail
