#include "worker/long_jobs.hpp"

#include "worker/push_entry.hpp"

namespace chika::jobs::detail {
namespace {

bool IsParkedHere(const Context& context, uint32_t name) {
    bool isFound = false;
    context.Parked().ForEach([&](const ParkedStack& parked) {
        isFound =
            isFound || AnyJobOnStack(parked.Top(), [&](const Activation& each) { return each.Job()->Name() == name; });
    });
    return isFound;
}

// Whether jobs of this name have been awaited by the main thread or by a job that is parked here, perhaps through a few
// other jobs that waited for each other.
bool HasBeenAwaited(const Context& context, uint32_t name) {
    constexpr int kMostSteps = 4;
    for (int step = 0; step < kMostSteps; ++step) {
        name = context.Store().Costs()[name].Awaiter();
        if (name == NameCost::kNobody || name == NameCost::kOtherThread) return false;
        if (name == NameCost::kMainThread || IsParkedHere(context, name)) return true;
    }
    return false;
}

// Whether somebody who matters to this thread will probably wait for the job, although nobody may do so yet.
bool IsExpected(const Context& context, const Slot& slot) {
    const Traits traits = slot.GetTraits();
    if (traits.Urgency() == JobPriority::Low) return false;
    // A part that has no parent belongs to a call that a thread made outside any job.
    if (traits.IsQuietChild()) return !traits.HasParent() && HasBeenAwaited(context, slot.Name());
    const bool canBeAwaited =
        !slot.End().Load().IsDetached() || context.Store().Costs()[slot.Name()].SignalsAwaitedCounter();
    return canBeAwaited && HasBeenAwaited(context, slot.Name());
}

// A job with a handle is usually going to be waited for. It has the benefit of the doubt until its name shows
// otherwise.
bool IsPresumedAwaited(const JobStore& store, const Slot& slot) {
    const Traits traits = slot.GetTraits();
    const NameCost& cost = store.Costs()[slot.Name()];
    return !slot.End().Load().IsDetached() && !(traits.IsQuietChild() && traits.HasParent()) &&
           traits.Urgency() != JobPriority::Low && cost.Awaiter() == NameCost::kNobody &&
           cost.UnawaitedRuns() < NameCost::kUnawaitedRunsToBelieve;
}

}  // namespace

bool MayBeLong(const JobStore& store, const Slot& slot) {
    if (!slot.GetTraits().IsMeasured()) return false;
    if (!store.Costs()[slot.Name()].IsKnownShort()) return true;
    // The parts of one blocking call come in all sizes, so they are as long as the job that made the call may be.
    const Slot* parent = slot.GetTraits().IsQuietChild() && slot.GetTraits().Kind() == JobKind::Plain
                             ? store.Slots().ParentOf(slot)
                             : nullptr;
    return parent != nullptr && parent->GetTraits().IsMeasured() && !store.Costs()[parent->Name()].IsKnownShort();
}

bool WouldOverrunDeadline(const Context& context, const Slot& slot) {
    if (context.GetDeadlines().IsEmpty() || slot.GetTraits().IsForOneThread() || !MayBeLong(context.Store(), slot))
        return false;
    const auto canRunIt = [&](const Context& other) { return &other != &context && IsFreeForLongJobs(other); };
    return std::ranges::any_of(context.GetRuntime().Workers(), canRunIt);
}

uint32_t CountIdleFreeWorkers(const Context& context) {
    const auto isOnItsWay = [&](const Context& other) {
        return &other != &context && other.IsIdle() && IsFreeForLongJobs(other);
    };
    return static_cast<uint32_t>(std::ranges::count_if(context.GetRuntime().Workers(), isOnItsWay));
}

LongJobJudge::LongJobJudge(Context& context, bool isOthersTurn)
    : m_context(context),
      m_isOthersTurn(isOthersTurn),
      m_search(
          context,
          {.threadIndex = context.Index(), .isExpected = isOthersTurn ? nullptr : IsExpected, .context = &context}) {
    // The main thread's wait has no waiter while it runs its job in place, beneath one that is parked.
    if (context.GetRole() == Role::Main) m_search.MarkNeeded(context.AwaitedOutsideJobs());
}

bool LongJobJudge::MayStart(JobHandle job) {
    const Runtime& runtime = m_context.GetRuntime();
    const Slot& slot = runtime.Slots()[job.index];
    if (!m_context.GetDeadlines().IsEmpty()) return !WouldOverrunDeadline(m_context, slot);
    if (!m_isOthersTurn && IsPresumedAwaited(runtime, slot)) return true;
    // A High job is more likely to be in a hurry than to be long.
    if (!m_isOthersTurn && slot.GetTraits().Urgency() == JobPriority::High && !runtime.Costs()[slot.Name()].IsLong())
        return true;
    return m_search.IsNeeded(runtime, Pack(job));
}

bool LeaveIfTooLong(Context& context, Entry entry) {
    Runtime& runtime = context.GetRuntime();
    const JobHandle job = runtime.JobOf(entry);
    const Slot& slot = runtime.Slots()[job.index];
    const Traits traits = slot.GetTraits();
    if (traits.IsForOneThread() || runtime.IsStale(entry) || !MayBeLong(runtime, slot)) return false;
    // Most new names are tiny, and are not worth a search.
    const bool isNew = !runtime.Costs()[slot.Name()].IsKnown();
    if (isNew && context.GetDeadlines().IsEmpty() && IsPresumedAwaited(runtime, slot)) return false;
    const uint32_t idle = CountIdleFreeWorkers(context);
    const bool isOthersTurn = idle != 0 && idle > runtime.Queues().Size(kLeftQueues);
    if (LongJobJudge(context, isOthersTurn).MayStart(job)) return false;

    const StartState start = slot.Start().Load();
    if (traits.IsQuietChild() && start.Is(job.generation, StartState::kQueued) &&
        start.Number() < runtime.ContextsInUse().size()) {
        runtime.ContextAt(start.Number()).Offers().LeaveToWorkers();
    }
    LeaveToFreeWorkers(context, entry, traits);
    return true;
}

}  // namespace chika::jobs::detail
