#include "core/shutdown.hpp"

#include "core/finish.hpp"

namespace chika::jobs::detail {
namespace {

// The ends are summed first. A job counts what it schedules before its own end, so equal sums mean that none is left.
bool EverythingHasEnded(const Runtime& runtime) {
    const uint64_t ended = runtime.Sum(Count::Completed) + runtime.Sum(Count::Failed) + runtime.Sum(Count::Cancelled) +
                           runtime.Sum(Count::CountersClosed);
    if (runtime.failuresBeingReported.load(kSeqCst) != 0) return false;
    return ended == runtime.Sum(Count::Submitted) + runtime.Sum(Count::CountersOpened) + runtime.Sum(Count::Retracted);
}

void CancelUnstarted(Context& context) {
    SlotPool& slots = context.runtime.slots;
    for (const Slot& slot : slots.Used()) {
        const StartState start = slot.start.Load();
        // Only a task's resumption has both prerequisites and a parent. They may be using its frame, so they end first.
        if (start.Is(start.Generation(), StartState::kCreated) && slot.GetTraits().HasParent()) continue;
        CancelJob(context, {slots.IndexOf(slot), start.Generation()}, false);
    }
}

}  // namespace

bool ShutdownLetsGo(Context& context) {
    Runtime& runtime = context.runtime;
    const Phase phase = runtime.phase.load(kSeqCst);
    if (context.role == Role::Worker || phase == Phase::Running) return phase == Phase::Stopped;
    context.shutdownNudgesSeen = runtime.shutdownNudges.load(kSeqCst);
    // Each time, since a job that was accepted just before the shutdown may be published just after a sweep.
    if (phase == Phase::Cancelling) CancelUnstarted(context);
    return EverythingHasEnded(runtime);
}

}  // namespace chika::jobs::detail
