#include "core/low_priority.hpp"

#include "core/observe.hpp"

#include <algorithm>

namespace chika::jobs::detail {
namespace {

// Other work counts as progress only for so long, since a job may reschedule itself until a Low one has run. A few long
// jobs are waited out.
constexpr uint64_t kPatienceNanoseconds = 1'000'000'000;
constexpr uint64_t kPatienceJobs = 16;

bool HasLowJobs(const Runtime& runtime) {
    return (runtime.lanes.NonEmpty() & kLowLane) != 0;
}

bool IsWilling(const Context& worker) {
    return !worker.holdBack.HasUrgentParked();
}

bool OthersAreAtWork(const Context& context) {
    const Runtime& runtime = context.runtime;
    const auto isAtWork = [&](const auto& other) { return &other != &context && !other.idle.load(kRelaxed); };
    return !runtime.Main().idle.load(kRelaxed) || std::ranges::any_of(runtime.Workers(), isAtWork);
}

bool MustHoldBack(Context& context) {
    const Runtime& runtime = context.runtime;
    if (IsWilling(context)) return false;
    const auto canTakeOver = [](const auto& other) { return other.idle.load(kRelaxed) && IsWilling(other); };
    if (std::ranges::any_of(runtime.Workers(), canTakeOver)) return true;
    const bool othersAreAtWork = OthersAreAtWork(context);
    if (!othersAreAtWork && (runtime.lanes.NonEmpty() & kMainLanes) == 0) return false;

    const HoldBack::Elapsed held = context.holdBack.Measure(Ticks(), runtime.Sum(Count::Completed));
    return held.ticks < runtime.TicksIn(kPatienceNanoseconds) || (othersAreAtWork && held.jobs < kPatienceJobs);
}

}  // namespace

Entry TakeLowEntry(Context& context) {
    Runtime& runtime = context.runtime;
    if (context.role == Role::Main) return runtime.lanes.Pop(kMainLowLane | (runtime.workerCount == 0 ? kLowLane : 0U));
    const bool mayStart = HasLowJobs(runtime) && !MustHoldBack(context) && runtime.lowTokens.TryTake(context.lowToken);
    const Entry entry = mayStart ? runtime.lanes.Pop(kLowLane) : 0;
    if (entry == 0) ReturnLowToken(context);
    return entry;
}

LowWork LookForLowWork(Context& context) {
    Runtime& runtime = context.runtime;
    if (context.role == Role::Main) {
        const bool any =
            (runtime.lanes.NonEmpty() & kMainLowLane) != 0 || (runtime.workerCount == 0 && HasLowJobs(runtime));
        return any ? LowWork::Available : LowWork::None;
    }
    if (!IsLowWorkOnOffer(runtime)) return LowWork::None;
    if (!MustHoldBack(context)) return LowWork::Available;
    for (const auto& other : runtime.Workers()) {
        if (IsWilling(other) && runtime.sleepers.Wake(other.index)) break;
    }
    return LowWork::HeldBack;
}

void ReturnLowTokenNow(Context& context) {
    Runtime& runtime = context.runtime;
    runtime.lowTokens.Return(context.lowToken);
    if (HasLowJobs(runtime)) runtime.sleepers.Notify();
}

}  // namespace chika::jobs::detail
