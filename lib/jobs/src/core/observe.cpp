#include "core/observe.hpp"

#include <chika/profiler/detail/names.hpp>

namespace chika::jobs::detail {
namespace {

void ResumeFromBottom(const Context& context, const Frame& frame) {
    if (frame.below == nullptr) return;
    ResumeFromBottom(context, *frame.below);
    if (frame.traits.Kind() != JobKind::Part) TellObserverNow(context, &JobObserver::OnResume, *frame.slot);
}

}  // namespace

void NoteSubmit(Context& context, Slot& slot, JobHandle handle, Traits traits, bool ready) {
    const uint64_t now = Ticks();
    slot.readyAt.store(now, kRelaxed);
    if (!context.IsCapturing()) return;
    const uint64_t value = SubmitValueOf(context, traits);
    if (ready) {
        RecordAt<EventKind::SubmitReady>(now, Pack(handle), slot.Name(), value);
    } else {
        RecordAt<EventKind::Submit>(now, Pack(handle), slot.Name(), value);
    }
    // A quiet child is drawn as the job of its own that it is to the user.
    if (traits.HasParent() && !traits.IsQuietChild()) {
        const SlotPool& slots = context.runtime.slots;
        Record(EventKind::Parent, Pack(handle), 0, Pack(slots.HandleOf(slots[slot.parent.load(kRelaxed)])));
    }
}

void NoteEnqueue(const Context& context, JobHandle handle, Traits traits, uint64_t now) {
    if (!context.IsCapturing()) return;
    RecordAt<EventKind::Enqueue>(now, Pack(handle), 0, static_cast<uint64_t>(QueueKindOf(context, traits)));
}

void NoteClaim(Context& context, const Slot& slot, Traits traits, uint32_t queue, uint64_t now) {
    const Runtime& runtime = context.runtime;
    const uint64_t readyAt = queue == kNoQueue ? now : slot.readyAt.load(kRelaxed);
    // Two cores' clocks may differ by a few ticks.
    if (now > readyAt) context.counts.Add(Count::QueueTicks, (now - readyAt) * traits.Weight());
    if (queue == context.index || !context.IsCapturing()) return;

    const uint64_t job = Pack(runtime.slots.HandleOf(slot));
    if (queue == kNoQueue) {
        RecordAt<EventKind::Enqueue>(now, job, 0, static_cast<uint64_t>(QueueKind::Direct));
    } else if (queue <= runtime.workerCount) {
        RecordAt<EventKind::Steal>(now, job, 0, runtime.contexts[queue].profilerThreadId.load(kRelaxed));
    }
}

void NoteExecution(Context& context, const Frame& frame, uint64_t ticks) {
    if (ticks > frame.waitedTicks) {
        context.counts.Add(Count::ExecutionTicks, (ticks - frame.waitedTicks) * frame.traits.Weight());
    }
}

void NoteUnusualEnd(const Slot& slot, JobHandle handle, Outcome outcome, const Failure& failure) {
    if (outcome == Outcome::Failed) {
        Record(EventKind::Fail, Pack(handle), slot.Name(), profiler::detail::InternText(failure.Text()));
    } else if (outcome == Outcome::Cancelled) {
        Record(EventKind::Cancel, Pack(handle), slot.Name());
    } else if (slot.GetTraits().Kind() == JobKind::Counter) {
        Record(EventKind::Signal, Pack(handle), slot.Name());
    }
}

void NoteEndSeen(JobHandle job) {
    if (!profiler::detail::kCanRecord || !profiler::detail::CaptureFlag().load(kRelaxed)) return;
    const uint64_t now = Ticks();
    RecordAt<EventKind::WaitBegin>(now, Pack(job));
    RecordAt<EventKind::WaitEnd>(now, Pack(job));
}

void TellObserverNow(const Context& context, ObserverCall call, const Slot& slot) {
    const Runtime& runtime = context.runtime;
    (runtime.settings.observer->*call)(
        {runtime.slots.HandleOf(slot), profiler::detail::NameText(slot.Name()), context.index});
}

void NotePark(const Context& context) {
    if (context.runtime.settings.observer == nullptr) return;
    AnyJobOnStack(*context.frame, [&](const Frame& frame) {
        if (frame.traits.Kind() != JobKind::Part) TellObserverNow(context, &JobObserver::OnPark, *frame.slot);
        return false;
    });
}

void NoteResume(const Context& context) {
    if (context.runtime.settings.observer != nullptr) ResumeFromBottom(context, *context.frame);
}

void NoteStackSwitch(const Context& context, const Stack& to) {
    if (context.IsCapturing()) Record(EventKind::SwitchStack, context.thread->stacks.Current().id, 0, to.id);
    const auto tell = [&](const Context& each) {
        if (JobObserver* observer = each.runtime.settings.observer) observer->OnStackEntered(each.index, to.id);
        return false;
    };
    context.thread->IsShared() ? static_cast<void>(context.thread->Find(nullptr, tell))
                               : static_cast<void>(tell(context));
}

}  // namespace chika::jobs::detail
