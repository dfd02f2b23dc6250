#include "worker/urgency.hpp"

#include "worker/need_search.hpp"
#include "worker/push_entry.hpp"

namespace chika::jobs::detail {
namespace {

// Returns the urgency of the most urgent job on the stack. A thread's own code counts as Normal.
JobPriority UrgencyOfWaiter(const Context& context) {
    JobPriority urgency = JobPriority::Low;
    const Activation* each = &context.Calls().Top();
    for (; each->Below() != nullptr; each = each->Below()) {
        const bool isPart = each->GetTraits().Kind() == JobKind::Part;
        urgency = std::min(urgency, (isPart ? each->GetTraits() : each->Job()->GetTraits()).Urgency());
    }
    return context.Calls().RunsSchedulingLoop() && context.Calls().HasJobs() ? urgency
                                                                             : std::min(urgency, JobPriority::Normal);
}

// A job that is already queued gets a second entry, in the better queue. Whichever is taken first runs it.
void Promote(Context& context, Slot& slot, JobHandle job, JobPriority urgency) {
    slot.AddNote(urgency == JobPriority::High ? Traits::kPromotedHigh : Traits::kPromoted);
    const bool isLoop = slot.GetTraits().Kind() == JobKind::Loop;
    const Entry entry = isLoop ? slot.NewestRange() : Pack(job);
    const bool isReady = !slot.Start().Load().Is(job.generation, StartState::kCreated);
    if (isReady && entry != 0 && slot.End().Load().IsUnfinished(job.generation)) PutBack(context, entry);
}

}  // namespace

void PassUrgency(Context& context, Slot& slot, JobHandle job) {
    const Runtime& runtime = context.GetRuntime();
    const Traits traits = slot.GetTraits();
    const StartState start = slot.Start().Load();
    // An ordinary job that has started has nothing to gain, and that is the usual case.
    const bool hasStarted = start.Is(job.generation, StartState::kClaimed);
    if ((hasStarted && traits.Urgency() != JobPriority::Low) || traits.Kind() == JobKind::Counter ||
        runtime.WorkerCount() == 0)
        return;
    const JobPriority urgency = std::min(UrgencyOfWaiter(context), traits.Urgency());
    const bool lacksUrgency = traits.Urgency() > urgency;
    if (urgency == JobPriority::Low || !(lacksUrgency || traits.IsBehindLessUrgent()) ||
        !slot.End().Load().IsUnfinished(job.generation))
        return;
    if (lacksUrgency) Promote(context, slot, job, urgency);
    if (start.Is(job.generation, StartState::kQueued) && !slot.End().Load().HasChildren()) return;

    // No job knows its prerequisites, so ask of every less urgent job whether this one needs it.
    slot.RemoveNote(Traits::kBehind);
    NeedSearch search(context, {.threadIndex = NeedSearch::Goal::kNoWait});
    search.MarkNeeded(Pack(job));
    runtime.Slots().ForEachUsed([&](Slot& each) {
        const JobHandle other = runtime.Slots().HandleOf(each);
        if (!each.End().Load().IsUnfinished(other.generation) || each.GetTraits().Urgency() <= urgency ||
            each.GetTraits().Kind() == JobKind::Counter)
            return;
        if (search.IsNeeded(runtime, Pack(other))) Promote(context, each, other, urgency);
    });
}

}  // namespace chika::jobs::detail
