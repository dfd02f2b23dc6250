#include "wait/draining.hpp"

#include "worker/dispatch.hpp"

#include <algorithm>

namespace chika::jobs::detail {
namespace {

bool EverythingHasEnded(const Runtime& runtime) {
    return AllCountedJobsHaveEnded([&](Count count) { return runtime.Sum(count); },
                                   [&] { return !runtime.Shutdown().IsFailureBeingReported(); });
}

template <class Predicate>
void CancelUnstarted(Context& context, Predicate wanted) {
    SlotPool& slots = context.GetRuntime().Slots();
    slots.ForEachUsed([&](const Slot& slot) {
        const StartState start = slot.Start().Load();
        // What a task awaits may be using its frame, so that ends first.
        if (start.Is(start.Generation(), StartState::kCreated) && slot.GetTraits().IsContinuation()) return;
        if (wanted(slot)) CancelJob(context, {slots.IndexOf(slot), start.Generation()}, false);
    });
}

// Exit destroys no local variable, so the counters among those would be waited for without end.
void CancelCountersIfStill(Context& context) {
    constexpr uint64_t kPatienceNanoseconds = 1'000'000'000;
    Runtime& runtime = context.GetRuntime();
    const bool isIdle = std::ranges::all_of(runtime.Workers(), &Context::IsIdle);
    if (runtime.Shutdown().MeasureStandstill(runtime.Progress(), !isIdle) < runtime.TicksIn(kPatienceNanoseconds))
        return;
    CancelUnstarted(context, [](const Slot& slot) { return slot.GetTraits().Kind() == JobKind::Counter; });
}

}  // namespace

bool MayLeaveForShutdown(Context& context) {
    Runtime& runtime = context.GetRuntime();
    const Phase phase = runtime.Shutdown().GetPhase();
    if (context.GetRole() != Role::Main || phase == Phase::Running) return phase == Phase::Stopped;
    runtime.Shutdown().BeginRecount();
    // Each time, since a job that was accepted just before the shutdown may be published just after a sweep.
    if (phase == Phase::Cancelling) CancelUnstarted(context, [](const Slot& /*any*/) { return true; });
    if (runtime.Shutdown().IsProcessExiting()) CancelCountersIfStill(context);
    // Another system's job may be in a call to this one.
    return context.OpenCalls() == 1 && EverythingHasEnded(runtime);
}

}  // namespace chika::jobs::detail
