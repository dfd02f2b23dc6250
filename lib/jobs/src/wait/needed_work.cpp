#include "wait/needed_work.hpp"

#include "worker/idle.hpp"

#include <algorithm>

namespace chika::jobs::detail {

void FindNeededEntries(Context& context, NeedSearch& search, Buffer<Entry>& found) {
    const Runtime& runtime = context.GetRuntime();
    PeekAtQueues(context, [&](Entry entry) {
        return MayRunEntry(context, entry) && search.IsNeeded(runtime, Pack(runtime.JobOf(entry))) && found.Add(entry);
    });
}

Stack* TakeNeededStack(Context& context, NeedSearch& search) {
    const Runtime& runtime = context.GetRuntime();
    return context.Thread().Woken().TakeFirst([&](const Waiter& waiter) {
        if (waiter.RuntimeId() == runtime.Id()) return search.IsNeeded(runtime, waiter, waiter.Top());
        // It has waited for another system, but may hold this one's jobs all the same.
        const Activation* top = nullptr;
        context.Parked().ForEach(
            [&](const ParkedStack& parked) { top = &parked.GetWaiter() == &waiter ? &parked.Top() : top; });
        return search.IsNeeded(runtime, waiter, top);
    });
}

// The thread does not count as a sleeper, since it would swallow a wake-up that was meant for work it may not run. So
// no word of new work reaches it, and it must look again by itself.
void NapWhileRestricted(Context& context) {
    constexpr uint32_t kYieldsBeforeNapping = 16;
    constexpr uint32_t kShortestNapMicroseconds = 50;
    constexpr uint32_t kMostDoublings = 6;
    HostThread& thread = context.Thread();
    context.Hints().SetRestricted();
    context.SetIdle(true);
    const uint32_t naps = thread.CountFruitlessNap();
    if (naps < kYieldsBeforeNapping) return YieldOrPause(context.GetRuntime());
    Nap(context, kShortestNapMicroseconds << std::min(naps - kYieldsBeforeNapping, kMostDoublings));
}

void EndRestriction(Context& context) {
    context.Hints().ClearRestriction();
    context.SetIdle(false);
}

}  // namespace chika::jobs::detail
