#include "core/observe.hpp"

#include "core/messages.hpp"

namespace chika::jobs::detail {
namespace {

using profiler::detail::QueueKind;

QueueKind QueueKindOf(const Context& context, Traits traits) {
    if (traits.IsOrdinary()) return context.role == Role::Outside ? QueueKind::Injection : QueueKind::Local;
    if (traits.Target() == JobTarget::MainThread) return QueueKind::MainThread;
    if (traits.Priority() == JobPriority::Normal) return QueueKind::WorkerOnly;
    return traits.Priority() == JobPriority::High ? QueueKind::High : QueueKind::Low;
}

}  // namespace

void NoteSubmit(Context& context, Slot& slot, JobHandle handle, Traits traits, bool ready) {
    const uint64_t now = Ticks();
    slot.readyAt.store(now, kRelaxed);
    if (!context.IsCapturing()) return;
    const uint64_t value = profiler::detail::SubmitValue(
        QueueKindOf(context, traits), static_cast<profiler::detail::JobKind>(traits.Kind()),
        static_cast<uint8_t>(traits.Target()), static_cast<uint8_t>(traits.Priority()));
    RecordAt(now, ready ? EventKind::SubmitReady : EventKind::Submit, Pack(handle), slot.Name(), value);
    if (traits.HasParent()) {
        const SlotPool& slots = context.runtime.slots;
        Record(EventKind::Parent, Pack(handle), 0, Pack(slots.HandleOf(slots[slot.parent.load(kRelaxed)])));
    }
}

void NoteEnqueue(const Context& context, JobHandle handle, Traits traits, uint64_t now) {
    if (!context.IsCapturing()) return;
    RecordAt(now, EventKind::Enqueue, Pack(handle), 0, static_cast<uint64_t>(QueueKindOf(context, traits)));
}

void NoteClaim(Context& context, const Slot& slot, Traits traits, uint32_t queue, uint64_t now) {
    const Runtime& runtime = context.runtime;
    const uint64_t readyAt = queue == kNoQueue ? now : slot.readyAt.load(kRelaxed);
    // Two cores' clocks may differ by a few ticks.
    if (now > readyAt) context.counts.Add(Count::QueueTicks, (now - readyAt) * traits.Weight());
    if (queue == context.index || !context.IsCapturing()) return;

    const uint64_t job = Pack(runtime.slots.HandleOf(slot));
    if (queue == kNoQueue) {
        RecordAt(now, EventKind::Enqueue, job, 0, static_cast<uint64_t>(QueueKind::Direct));
    } else if (queue <= runtime.workerCount) {
        RecordAt(now, EventKind::Steal, job, 0, runtime.contexts[queue]->profilerThreadId.load(kRelaxed));
    }
}

void NoteExecution(Context& context, const Frame& frame, uint64_t ticks) {
    if (ticks > frame.waitedTicks) {
        context.counts.Add(Count::ExecutionTicks, (ticks - frame.waitedTicks) * frame.traits.Weight());
    }
}

void NoteUnusualEnd(const Slot& slot, JobHandle handle, Outcome outcome, const std::exception_ptr& error) {
    if (outcome == Outcome::Failed) {
        Record(EventKind::Fail, Pack(handle), slot.Name(), profiler::detail::InternText(Describe(error)));
    } else if (outcome == Outcome::Cancelled) {
        Record(EventKind::Cancel, Pack(handle), slot.Name());
    } else if (slot.GetTraits().Kind() == JobKind::Counter) {
        Record(EventKind::Signal, Pack(handle), slot.Name());
    }
}

}  // namespace chika::jobs::detail
