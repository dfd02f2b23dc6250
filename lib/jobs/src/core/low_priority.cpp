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
    return worker.urgentParked.load(kRelaxed) == 0;
}

bool HasFreeToken(const Runtime& runtime) {
    return runtime.lowTokensHeld.load(kSeqCst) < runtime.settings.maxLowPriorityWorkers;
}

bool OthersAreAtWork(const Context& context) {
    const Runtime& runtime = context.runtime;
    const auto isAtWork = [&](const auto& other) { return other.get() != &context && !other->idle.load(kRelaxed); };
    return !runtime.Main().idle.load(kRelaxed) || std::ranges::any_of(runtime.Workers(), isAtWork);
}

bool MustHoldBack(Context& context) {
    const Runtime& runtime = context.runtime;
    if (IsWilling(context)) return false;
    const auto canTakeOver = [](const auto& other) { return other->idle.load(kRelaxed) && IsWilling(*other); };
    if (std::ranges::any_of(runtime.Workers(), canTakeOver)) return true;
    const bool othersAreAtWork = OthersAreAtWork(context);
    if (!othersAreAtWork && (runtime.lanes.NonEmpty() & kMainLanes) == 0) return false;

    const uint64_t completed = runtime.Sum(Count::Completed);
    if (context.heldBackSince == 0) {
        context.heldBackSince = Ticks();
        context.completedWhenHeldBack = completed;
    }
    if (Ticks() - context.heldBackSince < runtime.TicksIn(kPatienceNanoseconds)) return true;
    return othersAreAtWork && completed - context.completedWhenHeldBack < kPatienceJobs;
}

bool TakeLowToken(Context& context) {
    Runtime& runtime = context.runtime;
    uint32_t held = runtime.lowTokensHeld.load(kSeqCst);
    if (context.holdsLowToken) return held <= runtime.settings.maxLowPriorityWorkers;
    while (!context.holdsLowToken && held < runtime.settings.maxLowPriorityWorkers) {
        context.holdsLowToken = runtime.lowTokensHeld.compare_exchange_weak(held, held + 1, kSeqCst, kSeqCst);
    }
    return context.holdsLowToken;
}

}  // namespace

Entry TakeLowEntry(Context& context) {
    Runtime& runtime = context.runtime;
    if (context.role == Role::Main) return runtime.lanes.Pop(kMainLowLane | (runtime.workerCount == 0 ? kLowLane : 0U));
    const bool mayStart = HasLowJobs(runtime) && !MustHoldBack(context) && TakeLowToken(context);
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
    if (!HasLowJobs(runtime) || !HasFreeToken(runtime)) return LowWork::None;
    if (!MustHoldBack(context)) return LowWork::Available;
    for (const auto& other : runtime.Workers()) {
        if (IsWilling(*other) && runtime.sleepers.Wake(other->index)) break;
    }
    return LowWork::HeldBack;
}

void ReturnLowTokenNow(Context& context) {
    Runtime& runtime = context.runtime;
    context.holdsLowToken = false;
    runtime.lowTokensHeld.fetch_sub(1, kSeqCst);
    if (HasLowJobs(runtime)) runtime.sleepers.Notify();
}

void ReclaimLowToken(Context& context) {
    context.holdsLowToken = true;
    context.runtime.lowTokensHeld.fetch_add(1, kSeqCst);
}

}  // namespace chika::jobs::detail
