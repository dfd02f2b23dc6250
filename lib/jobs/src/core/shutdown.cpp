#include "core/shutdown.hpp"

#include "core/finish.hpp"

#include <algorithm>

namespace chika::jobs::detail {
namespace {

bool EverythingHasEnded(const Runtime& runtime) {
    return AllCountedJobsHaveEnded([&](Count count) { return runtime.Sum(count); },
                                   [&] { return runtime.failuresBeingReported.load(kSeqCst) == 0; });
}

template <class Predicate>
void CancelUnstarted(Context& context, Predicate wanted) {
    SlotPool& slots = context.runtime.slots;
    slots.ForEachUsed([&](const Slot& slot) {
        const StartState start = slot.start.Load();
        // What a task awaits may be using its frame, so that ends first.
        if (start.Is(start.Generation(), StartState::kCreated) && slot.GetTraits().IsResumption()) return;
        if (wanted(slot)) CancelJob(context, {slots.IndexOf(slot), start.Generation()}, false);
    });
}

// Exit destroys no local variable, so the counters among those would be waited for without end.
void CancelCountersIfStill(Context& context) {
    constexpr uint64_t kPatienceNanoseconds = 1'000'000'000;
    Runtime& runtime = context.runtime;
    const uint64_t progress = runtime.Progress();
    const bool isIdle = std::ranges::all_of(runtime.Workers(), [](const Context& each) { return each.idle.load(); });
    if (std::exchange(runtime.progressSeen, progress) != progress || !isIdle) runtime.progressSeenAt = Ticks();
    if (Ticks() - runtime.progressSeenAt < runtime.TicksIn(kPatienceNanoseconds)) return;
    CancelUnstarted(context, [](const Slot& slot) { return slot.GetTraits().Kind() == JobKind::Counter; });
}

}  // namespace

bool ShutdownLetsGo(Context& context) {
    Runtime& runtime = context.runtime;
    const Phase phase = runtime.phase.load(kSeqCst);
    if (context.role == Role::Worker || phase == Phase::Running) return phase == Phase::Stopped;
    context.recountsSeen = runtime.recountRequests.load(kSeqCst);
    // Each time, since a job that was accepted just before the shutdown may be published just after a sweep.
    if (phase == Phase::Cancelling) CancelUnstarted(context, [](const Slot& /*any*/) { return true; });
    if (runtime.isProcessExiting) CancelCountersIfStill(context);
    // Another system's job may be in a call to this one.
    return context.openCalls.load(kRelaxed) == 1 && EverythingHasEnded(runtime);
}

}  // namespace chika::jobs::detail
