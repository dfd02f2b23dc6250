#include "wait/standstill.hpp"

#include "worker/late_work.hpp"

namespace chika::jobs::detail {
namespace {

template <class Predicate>
bool AnyParked(const Context& context, Predicate predicate) {
    bool isFound = false;
    context.Parked().ForEach([&](const ParkedStack& parked) { isFound = isFound || predicate(parked); });
    return isFound;
}

// Whether a parked stack waits for another system, for a lock that an outside thread holds, or for only so long.
bool AnyWaitLeadsOutside(const Runtime& runtime, NeedSearch* needs) {
    const auto leadsOutside = [&](const ParkedStack& parked) {
        const Waiter& waiter = parked.GetWaiter();
        const bool isOutside =
            waiter.IsTimed() || waiter.RuntimeId() != runtime.Id() ||
            (waiter.AwaitedLock() != nullptr && waiter.AwaitedLock()->HolderThread() > runtime.WorkerCount());
        return isOutside && !waiter.IsWoken() &&
               (needs == nullptr || waiter.IsTimed() || needs->IsNeeded(runtime, parked));
    };
    return std::ranges::any_of(runtime.ContextsInUse(),
                               [&](const Context& each) { return AnyParked(each, leadsOutside); });
}

// A sleeper has looked at every queue, and whoever queues more wakes a thread before it becomes idle itself.
bool IsAsleepForGood(const Context& context) {
    const Runtime& runtime = context.GetRuntime();
    return runtime.GetSleepers().IsAsleep(context.Index()) && !HasLateWork(runtime) &&
           !AnyParked(context, [](const ParkedStack& parked) { return parked.GetWaiter().IsWoken(); });
}

}  // namespace

bool Standstill::IsTotal(NeedSearch* needs) const {
    const Runtime& runtime = m_context.GetRuntime();
    if (!m_othersWereIdle || runtime.Main().IsAway() || AnyWaitLeadsOutside(runtime, needs) ||
        AnyCounterIsOpen(runtime, needs)) {
        return false;
    }
    // Background and attached threads come and go as they please, so nothing can be proved about them.
    const auto mayHelp = [&](const Context& each) {
        return each.GetRole() == Role::Attached && runtime.AttachedHost(each.AttachedNumber()) != nullptr;
    };
    const auto hasParked = [](const Context& each) {
        return AnyParked(each, [](const ParkedStack& parked) { return parked.GetWaiter().IsWoken(); });
    };
    if (runtime.Background().IsAnyThreadBusy() || std::ranges::any_of(runtime.ExtraContexts(), mayHelp) ||
        std::ranges::any_of(runtime.ExtraContexts(), hasParked))
        return false;
    if (!NothingHasMoved()) return false;
    m_context.Hints().SetStuckAt(m_progress);
    const auto isStuck = [&](const Context& each) {
        return each.Hints().IsStuckAt(m_progress) || IsAsleepForGood(each);
    };
    return isStuck(runtime.Main()) && std::ranges::all_of(runtime.Workers(), isStuck) &&
           runtime.Progress() == m_progress;
}

}  // namespace chika::jobs::detail
