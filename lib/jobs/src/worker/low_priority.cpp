#include "worker/low_priority.hpp"

#include "worker/take_entry.hpp"

#include <algorithm>

namespace chika::jobs::detail {
namespace {

// Other work counts as progress only for so long, since a job may reschedule itself until a Low one has run. A few long
// jobs are waited out.
constexpr uint64_t kPatienceNanoseconds = 1'000'000'000;
constexpr uint64_t kPatienceJobs = 16;

bool IsWilling(const Context& worker) {
    return !worker.GetHoldBack().HasUrgentParked();
}

bool MustHoldBack(Context& context) {
    const Runtime& runtime = context.GetRuntime();
    if (IsWilling(context)) return false;
    const auto canTakeOver = [](const auto& other) { return other.IsIdle() && IsWilling(other); };
    if (std::ranges::any_of(runtime.Workers(), canTakeOver)) return true;
    const bool othersAreAtWork = OthersAreAtWork(context);
    if (!othersAreAtWork && (runtime.Queues().NonEmpty() & kMainQueues) == 0) return false;

    const HoldBack::Elapsed held = context.GetHoldBack().Measure(Ticks(), runtime.Sum(Count::Completed));
    return held.ticks < runtime.TicksIn(kPatienceNanoseconds) || (othersAreAtWork && held.jobs < kPatienceJobs);
}

}  // namespace

bool HasLowJobs(const Runtime& runtime) {
    if (!runtime.HasHadLowJobs()) return false;
    return (runtime.Queues().NonEmpty() & kLowQueue) != 0 ||
           std::ranges::any_of(runtime.ContextsInUse(),
                               [](const Context& each) { return !each.Deques().Low().IsEmpty(); });
}

Entry TakeLowEntry(Context& context, const Context** victim) {
    Runtime& runtime = context.GetRuntime();
    if (context.GetRole() == Role::Main)
        return runtime.Queues().Pop(kMainLowQueue | (runtime.WorkerCount() == 0 ? kLowQueue : 0U));
    Context* owner = context.LowToken() || runtime.GetLowTokens().AnyFree() ? FindLowJobs(context) : nullptr;
    const bool mayStart =
        owner != nullptr && !MustHoldBack(context) && runtime.GetLowTokens().TryTake(context.LowToken());
    const Entry entry = mayStart ? TakeLowEntryFrom(context, *owner) : 0;
    if (entry == 0) ReturnLowToken(context);
    if (entry != 0 && victim != nullptr) *victim = owner;
    return entry;
}

LowWork LookForLowWork(Context& context) {
    Runtime& runtime = context.GetRuntime();
    if (context.GetRole() == Role::Main) {
        const bool any =
            (runtime.Queues().NonEmpty() & kMainLowQueue) != 0 || (runtime.WorkerCount() == 0 && HasLowJobs(runtime));
        return any ? LowWork::Available : LowWork::None;
    }
    if (!IsLowWorkOnOffer(runtime)) return LowWork::None;
    if (!MustHoldBack(context)) return LowWork::Available;
    for (const auto& other : runtime.Workers()) {
        if (IsWilling(other) && runtime.GetSleepers().Wake(other.Index())) break;
    }
    return LowWork::HeldBack;
}

void ReturnLowTokenNow(Context& context) {
    Runtime& runtime = context.GetRuntime();
    runtime.GetLowTokens().Return(context.LowToken());
    if (runtime.GetSleepers().AnyAsleep() && HasLowJobs(runtime)) runtime.GetSleepers().NotifyWorkers();
}

}  // namespace chika::jobs::detail
