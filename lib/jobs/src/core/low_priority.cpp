#include "core/low_priority.hpp"

#include "core/observe.hpp"
#include "core/take_entry.hpp"

#include <algorithm>

namespace chika::jobs::detail {
namespace {

// Other work counts as progress only for so long, since a job may reschedule itself until a Low one has run. A few long
// jobs are waited out.
constexpr uint64_t kPatienceNanoseconds = 1'000'000'000;
constexpr uint64_t kPatienceJobs = 16;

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

bool HasLowJobs(const Runtime& runtime) {
    if (!runtime.hasHadLowJobs.load(kSeqCst)) return false;
    return (runtime.lanes.NonEmpty() & kLowLane) != 0 ||
           std::ranges::any_of(runtime.ContextsInUse(), [](const Context& each) { return !each.lowDeque.IsEmpty(); });
}

Entry TakeLowEntry(Context& context, const Context** victim) {
    Runtime& runtime = context.runtime;
    if (context.role == Role::Main) return runtime.lanes.Pop(kMainLowLane | (runtime.workerCount == 0 ? kLowLane : 0U));
    Context* owner = context.lowToken || runtime.lowTokens.AnyFree() ? FindLowJobs(context) : nullptr;
    const bool mayStart = owner != nullptr && !MustHoldBack(context) && runtime.lowTokens.TryTake(context.lowToken);
    const Entry entry = mayStart ? TakeLowEntryFrom(context, *owner) : 0;
    if (entry == 0) ReturnLowToken(context);
    if (entry != 0 && victim != nullptr) *victim = owner;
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
    if (runtime.sleepers.AnyAsleep() && HasLowJobs(runtime)) runtime.sleepers.NotifyWorkers();
}

}  // namespace chika::jobs::detail
