#include "job/call.hpp"

namespace chika::jobs::detail {

void AbortIfActivationsSkipped(const JobThread& thread, const Activation& expectedTop) noexcept {
    if (&thread.Calls().Top() == &expectedTop) return;
    const std::string text = Failure(std::current_exception()).Text();
    platform::Abort(("an exception passed through code that was compiled without them: " + text).c_str());
}

void KeepCurrentException(JobThread& thread, const Activation& activation) noexcept {
    AbortIfActivationsSkipped(thread, activation);
    thread.Store().GetFailures().Offer(*activation.Job(), Failure(std::current_exception()));
}

void ReportOutcome(Slot& slot, WaitResult outcome) noexcept {
    // This makes the job end through its family count, so the usual way of ending need not look for a report.
    slot.End().AdmitChildren(slot.Generation());
    slot.Family().Report(outcome);
}

void FailJob(JobStore& store, Slot& slot, const Failure& failure) noexcept {
    store.GetFailures().Offer(slot, failure);
    ReportOutcome(slot, WaitResult::Failed);
}

void FailCurrentWork(JobThread& thread, Failure failure) noexcept {
    Activation& top = thread.Calls().Top();
    if (top.GetTraits().Kind() == JobKind::Part) return static_cast<PartActivation&>(top).Fail(std::move(failure));
    if (top.GetTraits().Kind() == JobKind::Loop) static_cast<LoopActivation&>(top).DropBatch();
    FailJob(thread.Store(), *top.Job(), failure);
}

}  // namespace chika::jobs::detail
