#include "core/execute.hpp"

#include "core/loop_seam.hpp"

namespace chika::jobs::detail {
namespace {

CHIKA_INLINE void RepayUnlessSibling(Context& context, const Slot& slot, Traits traits) {
    if (context.owed.Parent() == nullptr) return;
    if (traits.HasParent() && &context.runtime.slots[slot.parent.load(kRelaxed)] == context.owed.Parent()) return;
    RepayParent(context);
}

// Gives the dependent that the job hands over, already claimed.
template <bool kProbed>
CHIKA_INLINE Slot* RunInLoop(Context& context, Slot& slot, uint32_t queue) {
    const Traits traits = slot.GetTraits();
    RepayUnlessSibling(context, slot, traits);
    if (kProbed) context.pacer.BeginProbe();
    const Outcome outcome = CallClaimed(context, slot, traits, queue);
    if (kProbed) context.pacer.EndProbe();
    Slot* next = nullptr;
    if (outcome == Outcome::Completed && TryCompletePlainly(context, slot, traits, true, next)) return next;
    return FinishInFull(context, slot, outcome, true);
}

CHIKA_NOINLINE Slot* RunProbed(Context& context, Slot& slot, uint32_t queue) {
    return RunInLoop<true>(context, slot, queue);
}

}  // namespace

void RefuseSkippedFrames(const Context& context, const Frame* top) noexcept {
    if (context.frame == top) return;
    const std::string text = Failure(std::current_exception()).Text();
    platform::Abort(("an exception passed through code that was compiled without them: " + text).c_str());
}

void KeepCurrentException(Context& context, const Frame& frame) noexcept {
    RefuseSkippedFrames(context, &frame);
    context.runtime.failures.Offer(*frame.slot, Failure(std::current_exception()));
}

void ReportOutcome(Slot& slot, Outcome outcome) noexcept {
    // It then ends through its family word, so no job's usual end has to look for a report.
    slot.end.AdmitChildren(slot.Generation());
    slot.family.Report(outcome);
}

void FailJob(Runtime& runtime, Slot& slot, const Failure& failure) noexcept {
    runtime.failures.Offer(slot, failure);
    ReportOutcome(slot, Outcome::Failed);
}

void FailCurrentWork(Context& context, Failure failure) noexcept {
    Frame& frame = *context.frame;
    if (frame.traits.Kind() == JobKind::Part) return static_cast<PartFrame&>(frame).failure->Offer(std::move(failure));
    if (frame.traits.Kind() == JobKind::Loop) {
        Span& batch = static_cast<LoopFrame&>(frame).batch;
        batch.end = batch.next;
    }
    FailJob(context.runtime, *frame.slot, failure);
}

Outcome CallObserved(Context& context, Slot& slot, Traits traits, uint32_t queue, uint64_t& now) noexcept {
    if (context.runtime.phase.load(kRelaxed) == Phase::Cancelling) return Outcome::Cancelled;
    const uint64_t job = Pack(context.runtime.slots.HandleOf(slot));
    const uint64_t start = now != 0 ? now : Ticks();
    NoteClaim(context, slot, traits, queue, start);
    if (context.IsCapturing()) RecordAt<EventKind::Start>(start, job, slot.Name());
    Frame frame = FrameFor(context, slot, traits);
    TellObserver(context, &JobObserver::OnJobBegin, slot);
    const Outcome outcome = Call(context, frame);
    TellObserver(context, &JobObserver::OnJobEnd, slot);
    now = Ticks();
    if (context.IsCapturing()) RecordAt<EventKind::Complete>(now, job, slot.Name());
    NoteExecution(context, frame, now - start);
    if (Epilogue* epilogue = std::exchange(context.epilogue, nullptr)) {
        epilogue->Run();
        now = Ticks();
    }
    return outcome;
}

bool RunEntry(Context& context, Entry entry, Taking taking) noexcept {
    if (IsRange(entry)) {
        if (taking != Taking::InPlace) RepayParent(context);
        return RunRange(context, entry, taking);
    }
    const JobHandle job = Unpack(entry);
    Slot& slot = context.runtime.slots[job.index];
    StartState seen = slot.start.Load();
    if (!seen.Is(job.generation, StartState::kQueued)) return false;
    if (!slot.start.Replace(seen, StartState::Started(job.generation))) return false;
    CountClaim(context, seen.Number());
    uint32_t queue = seen.Number();
    Slot* next = &slot;
    if (taking == Taking::Stolen) {
        next = RunProbed(context, slot, std::exchange(queue, kNoQueue));
    } else if (taking != Taking::FromQueue) {
        const Traits traits = slot.GetTraits();
        FinishInPlace(context, slot, traits, CallClaimed(context, slot, traits, queue));
        return true;
    }
    for (; next != nullptr; queue = kNoQueue) next = RunInLoop<false>(context, *next, queue);
    return true;
}

}  // namespace chika::jobs::detail
