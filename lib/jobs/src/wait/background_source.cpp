#include "wait/background_source.hpp"

#include "wait/parking.hpp"
#include "worker/idle.hpp"
#include "worker/run_entry.hpp"

namespace chika::jobs::detail {

Stack* BackgroundSource::TakeTurn(Context& context) {
    // Another system's work sends no word here.
    constexpr uint32_t kSharedNapMicroseconds = 2000;
    constexpr uint32_t kGraceMicroseconds = 100;
    Runtime& runtime = context.GetRuntime();
    BackgroundQueue& queue = runtime.Background();
    if (Stack* woken = context.Thread().Woken().TakeFirst([](const Waiter& /*any*/) { return true; })) {
        context.SetIdle(false);
        queue.StopIdling(context);
        Answer(context, queue.CallForRest());
        return woken;
    }
    if (context.FreeOwnStack() != nullptr) return ReturnToOwnStack(context);
    if (runtime.Shutdown().GetPhase() == Phase::Stopped) return context.ExitStack();

    const Entry entry = queue.Take(context, context.Parked().HoldsJobs());
    Answer(context, queue.CallForRest());
    const bool hasSlept = context.IsIdle();
    context.SetIdle(entry == 0);
    if (entry != 0) {
        // On a busy machine this thread may get almost no time, and a job that it has started cannot move to another.
        // So if such jobs are usually awaited, the waiter first gets a moment in which to claim it.
        const Slot& slot = runtime.Slots()[runtime.JobOf(entry).index];
        if (hasSlept && runtime.Costs()[slot.Name()].Awaiter() != NameCost::kNobody) Nap(context, kGraceMicroseconds);
        RunEntry(context, entry, Taking::Late);
        return nullptr;
    }
    runtime.RequestRecount();
    const bool isShared = context.Thread().IsShared();
    Nap(context, isShared ? kSharedNapMicroseconds : 0);
    return isShared ? TurnToOtherSystem(context, HasWorkForThread) : nullptr;
}

}  // namespace chika::jobs::detail
