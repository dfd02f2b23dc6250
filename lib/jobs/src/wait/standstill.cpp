#include "wait/standstill.hpp"

#include "worker/low_priority.hpp"

namespace chika::jobs::detail {
namespace {

template <class Predicate>
bool AnyParked(const Context& context, Predicate predicate) {
    bool isFound = false;
    context.Parked().ForEach([&](const ParkedStack& parked) { isFound = isFound || predicate(parked); });
    return isFound;
}

// Whether a parked stack waits for another system, or for a lock that an outside thread holds.
bool AnyWaitLeadsOutside(const Runtime& runtime, NeedSearch* needs) {
    const auto leadsOutside = [&](const ParkedStack& parked) {
        const Waiter& waiter = parked.GetWaiter();
        const bool isOutside =
            waiter.RuntimeId() != runtime.Id() ||
            (waiter.AwaitedLock() != nullptr && waiter.AwaitedLock()->HolderThread() > runtime.WorkerCount());
        return isOutside && !waiter.IsWoken() && (needs == nullptr || needs->IsNeeded(runtime, parked));
    };
    return std::ranges::any_of(runtime.ContextsInUse(),
                               [&](const Context& each) { return AnyParked(each, leadsOutside); });
}

// A sleeper has looked at every queue, and whoever queues more wakes a thread before it becomes idle itself.
bool IsAsleepForGood(const Context& context) {
    const Runtime& runtime = context.GetRuntime();
    return runtime.GetSleepers().IsAsleep(context.Index()) &&
           !(context.GetHoldBack().HasUrgentParked() && HasLowJobs(runtime)) &&
           !AnyParked(context, [](const ParkedStack& parked) { return parked.GetWaiter().IsWoken(); });
}

}  // namespace

bool AnyCounterIsOpen(const Runtime& runtime, NeedSearch* needs) {
    const uint64_t closed = runtime.Sum(Count::CountersClosed);
    bool isOpen = false;
    if (runtime.Sum(Count::CountersOpened) == closed) return false;
    runtime.Slots().ForEachUsed([&](const Slot& slot) {
        const JobHandle job = runtime.Slots().HandleOf(slot);
        if (isOpen || slot.GetTraits().Kind() != JobKind::Counter || !slot.End().Load().IsUnfinished(job.generation))
            return;
        isOpen = needs == nullptr || needs->IsNeeded(runtime, Pack(job));
    });
    return isOpen;
}

bool Standstill::IsTotal(NeedSearch* needs) const {
    const Runtime& runtime = m_context.GetRuntime();
    if (!m_othersWereIdle || runtime.Main().IsAway() || AnyWaitLeadsOutside(runtime, needs) ||
        AnyCounterIsOpen(runtime, needs)) {
        return false;
    }
    if (!NothingHasMoved()) return false;
    m_context.Hints().SetStuckAt(m_progress);
    const auto isStuck = [&](const Context& each) {
        return each.Hints().IsStuckAt(m_progress) || IsAsleepForGood(each);
    };
    return isStuck(runtime.Main()) && std::ranges::all_of(runtime.Workers(), isStuck) &&
           runtime.Progress() == m_progress;
}

}  // namespace chika::jobs::detail
