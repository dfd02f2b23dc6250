#include "worker/learning.hpp"

#include "worker/need_search.hpp"

namespace chika::jobs::detail {
namespace {

// Names can follow each other in a circle, as when each frame waits for the one before. Their paths would then grow
// without end, so each step counts for a little less than the one before it.
constexpr float kDamping = 0.99F;

void LearnPath(const Context& context, const Slot& slot, NameCost& cost) {
    const JobStore& store = context.Store();
    float after = 0;
    bool isFollowedByItself = false;
    const auto visit = [&](Entry follower, bool isParent) {
        const uint32_t name = store.Slots()[Unpack(follower).index].Name();
        NameCost& next = store.Costs()[name];
        isFollowedByItself |= name == slot.Name();
        if (isParent && name != slot.Name()) next.NoteChild(cost.Typical());
        after = std::max(after, kDamping * (isParent ? next.After() : next.Path()));
    };
    const auto visitParent = [&](Entry parent) { visit(parent, true); };
    const auto visitDependent = [&](Entry dependent) { visit(dependent, false); };
    store.ForEachFollower(store.Slots().HandleOf(slot), visitParent, visitDependent);
    // In a chain of one name, only the last link knows what follows the chain.
    if (!isFollowedByItself) cost.NoteAfter(after);
}

// Whether the main thread is waiting for the job, or for one that is beneath it on this stack.
bool DoesMainThreadNeed(Context& context, const Slot& slot) {
    const Runtime& runtime = context.GetRuntime();
    if (runtime.Main().IsAway()) return false;
    NeedSearch search(context, {.threadIndex = 0});
    search.MarkNeeded(runtime.Main().AwaitedOutsideJobs());
    const auto isNeeded = [&](const Slot& each) {
        return search.IsNeeded(runtime, Pack(runtime.Slots().HandleOf(each)));
    };
    // Whatever runs on the main thread's own stack is beneath no scheduling loop, and so was called by its wait.
    if (context.GetRole() == Role::Main && context.Thread().Stacks().IsOnOwn() &&
        slot.GetTraits().Kind() != JobKind::Counter)
        return true;
    return isNeeded(slot) ||
           (slot.GetTraits().Kind() != JobKind::Counter &&
            AnyJobOnStack(context.Calls().Top(), [&](const Activation& each) { return isNeeded(*each.Job()); }));
}

}  // namespace

void LearnFromRun(Context& context, const Slot& slot, uint64_t ticks, uint64_t busyTicks) {
    const NameCosts& costs = context.Store().Costs();
    NameCost& cost = costs[slot.Name()];
    const bool wasLong = costs.IsLong(static_cast<float>(busyTicks));
    cost.NoteRun(static_cast<float>(ticks), wasLong);
    if (!slot.GetTraits().RunsNodes()) {
        cost.FadeChildren();
        LearnPath(context, slot, cost);
    }
    // The search costs little beside a long job. A job that signals a counter has been judged by that.
    if (!wasLong || cost.SignalsAwaitedCounter()) return;
    if (DoesMainThreadNeed(context, slot)) return cost.NoteAwaited(NameCost::kMainThread);
    cost.NoteUnawaitedRun();
    if (slot.GetTraits().Urgency() == JobPriority::Low) costs.NoteLongLowJob();
}

void LearnFromWait(Context& context, const Slot& slot, JobHandle job) {
    NameCost& cost = context.Store().Costs()[slot.Name()];
    const Slot* waiting = context.Calls().Top().Job();
    // To wait for a job that has ended is only to collect it, if it was polled or was scheduled in an earlier round.
    const bool isUnfinished = slot.End().Load().IsUnfinished(job.generation);
    if (!isUnfinished && (cost.IsPolled() || (waiting == nullptr && !context.Rounds().IsInThisRound(slot.ReadyAt()))))
        return;
    if (waiting == nullptr)
        return cost.NoteAwaited(context.GetRole() == Role::Main ? NameCost::kMainThread : NameCost::kOtherThread);
    if (waiting->Name() != slot.Name() && waiting->Name() != NameCost::kNobody) cost.NoteAwaited(waiting->Name());
}

void LearnFromSignal(Context& context, JobHandle counter) {
    const Slot* job = context.Calls().Top().Job();
    if (job == nullptr || !job->GetTraits().IsMeasured()) return;
    NameCost& cost = context.Store().Costs()[job->Name()];
    if (cost.IsKnownShort()) return;
    if (DoesMainThreadNeed(context, context.Store().Slots()[counter.index])) {
        cost.NoteAwaited(NameCost::kMainThread, true);
    } else if (cost.SignalsAwaitedCounter()) {
        cost.NoteUnawaitedRun();
    }
}

}  // namespace chika::jobs::detail
