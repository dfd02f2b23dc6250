#include "submit.hpp"

#include "finish.hpp"
#include "messages.hpp"

#include <algorithm>
#include <map>

namespace chika::jobs::detail {
namespace {

enum class LinkResult { Linked, Ended, Stale };

// `outcome` is set if the prerequisite has ended.
CHIKA_INLINE LinkResult LinkTo(Context& context, const Draft& job, JobHandle prerequisite, Outcome& outcome) {
    Runtime& runtime = context.runtime;
    Slot* slot = runtime.slots.Find(prerequisite);
    if (slot == nullptr) return LinkResult::Stale;
    EndState seen = slot->end.Load();
    if (seen.IsUnfinished(prerequisite.generation)) {
        if (AddEdge(context, *slot, prerequisite.generation, Edge::kDependent, Pack(job.handle), seen)) {
            return LinkResult::Linked;
        }
    }
    if (!seen.HasEnded(prerequisite.generation)) return LinkResult::Stale;

    outcome = seen.Result();
    if (outcome == Outcome::Failed) [[unlikely]] {
        const std::exception_ptr error = runtime.failures.Read(*slot, prerequisite.generation, true);
        if (!error) return LinkResult::Stale;
        if (job.traits.Policy() == JobFailurePolicy::Propagate) {
            runtime.failures.OfferIfCreated(*job.slot, job.handle.generation, error);
        }
    }
    return LinkResult::Ended;
}

// Takes back a job whose count of prerequisites cannot reach zero. The edges that it has left are now stale.
CHIKA_NOINLINE JobHandle Withdraw(Context& context, const Draft& job) {
    Slot& slot = *job.slot;
    const uint32_t generation = job.handle.generation;
    for (StartState seen = slot.start.Load(); seen.Is(generation, StartState::kCreated);) {
        if (!slot.start.Replace(seen, StartState::Skipped(generation, Outcome::Cancelled))) continue;
        context.counters.Subtract(Count::Held);
        context.counters.Subtract(Count::Submitted);
        if (context.IsCapturing()) NoteUnusualEnd(job.handle, job.traits, Outcome::Cancelled, nullptr);
        Discard(context, slot);
        return Refuse(context);
    }
    return job.handle;  // CancelPending got there first, so it counts as accepted
}

bool JoinFamily(Context& context, Slot& parent, uint32_t generation) {
    if (context.owedParent == &parent && context.owedShares > 0 && parent.Generation() == generation) {
        --context.owedShares;  // a sibling's share passes to the new child
        return true;
    }
    // If the second step fails, the parent is ending without looking at its family.
    return parent.family.TryJoin(generation) && parent.end.AdmitChildren(generation);
}

}  // namespace

JobHandle Refuse(Context& context) {
    context.counters.Add(Count::Rejected);
    return kRefused;
}

void RefuseForFullPool(Context& context) {
    Refuse(context);
    Runtime& runtime = context.runtime;
    if (runtime.reportedFullPool.load(kRelaxed) || runtime.reportedFullPool.exchange(true, kRelaxed)) return;
    std::map<uint32_t, uint32_t> counts{{0, 0}};
    for (const Slot& slot : runtime.slots.Used()) {
        if (!slot.end.Load().IsFree()) ++counts[slot.GetTraits().Name()];
    }
    const auto commonest = std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
    const UserCallback callback(context);
    ReportPoolFull(runtime.settings, commonest->first, commonest->second);
}

// While the main thread is in Shutdown, anything that it schedules comes from a job.
bool AcceptsDuringShutdown(const Context& context) {
    return context.role != Role::Outside && context.runtime.phase.load(kRelaxed) == Phase::Draining;
}

uint32_t NextWeight(Context& context) {
    if (!context.IsCapturing() && !context.runtime.settings.measureTimes) return context.sampler.NextGap();
    context.sampler.Restart();
    return 1;
}

JobHandle LaunchAfter(Context& context, const Draft& job, Entry entry, Prerequisites prerequisites) {
    if (prerequisites.empty()) return Launch(context, job, entry);
    const auto count = static_cast<uint32_t>(std::min<size_t>(prerequisites.size(), StartState::kMaximumNumber));
    context.counters.Add(Count::Submitted);
    context.counters.Add(Count::Held);
    if (context.IsCapturing()) [[unlikely]] {
        NoteSubmit(context, *job.slot, job.handle, job.traits, false);
        for (const JobHandle prerequisite : prerequisites) {
            if (prerequisite.IsValid()) Record(EventKind::Dependency, Pack(job.handle), 0, Pack(prerequisite));
        }
    }
    job.slot->start.Publish(StartState::Created(job.handle.generation, count));
    if (count != prerequisites.size()) return Withdraw(context, job);

    uint32_t met = 0;
    Outcome worst = Outcome::Completed;
    try {
        for (const JobHandle prerequisite : prerequisites) {
            Outcome outcome = Outcome::Completed;
            const LinkResult result =
                prerequisite == JobHandle{} ? LinkResult::Ended : LinkTo(context, job, prerequisite, outcome);
            if (result == LinkResult::Stale) return Withdraw(context, job);
            met += result == LinkResult::Ended ? 1 : 0;
            worst = std::max(worst, outcome);
        }
    } catch (const std::bad_alloc&) {
        return Withdraw(context, job);
    }
    if (met != 0) CountOffPrerequisites(context, job.handle, met, worst);
    return job.handle;
}

JobHandle SubmitChild(Context& context, JobHandle parent, Prerequisites prerequisites, SmallJobFunction& function,
                      Traits traits) {
    Runtime& runtime = context.runtime;
    Slot* parentSlot = runtime.slots.Find(parent);
    if (parentSlot == nullptr || !parent.IsValid()) return Refuse(context);
    Slot* slot = Reserve(context);
    if (slot == nullptr) return kRefused;
    if (!JoinFamily(context, *parentSlot, parent.generation)) {
        runtime.slots.Recycle(context.freeSlots, *slot);
        return Refuse(context);
    }
    if (traits.Priority() == kInheritPriority) traits = traits.With(parentSlot->GetTraits().Priority());
    slot->parent.store(parent.index, kRelease);
    const Draft job = Fill(context, *slot, function, traits.WithParent());
    // With no workers, the pump that runs a job also runs the children that it makes for itself.
    if (context.pump != nullptr && context.frame->slot == parentSlot && traits.Target() != JobTarget::MainThread) {
        slot->pumpEpoch.store(parentSlot->pumpEpoch.load(kRelaxed), kRelaxed);
    }
    if (prerequisites.empty()) return Launch(context, job, Pack(job.handle));
    return LaunchAfter(context, job, Pack(job.handle), prerequisites);
}

}  // namespace chika::jobs::detail
