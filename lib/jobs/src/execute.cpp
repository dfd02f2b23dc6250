#include "execute.hpp"

#include "loop.hpp"

namespace chika::jobs::detail {
namespace {

CHIKA_INLINE void RepayUnlessSibling(Context& context, const Slot& slot, Traits traits) {
    if (context.owedParent == nullptr) return;
    if (traits.HasParent() && &context.runtime.slots[slot.parent.load(kRelaxed)] == context.owedParent) return;
    RepayParent(context);
}

// Runs a claimed job, and then each dependent that the one before hands over.
CHIKA_INLINE void RunChain(Context& context, Slot* slot, uint32_t queue) {
    do {
        const Traits traits = slot->GetTraits();
        RepayUnlessSibling(context, *slot, traits);
        const Outcome outcome = CallClaimed(context, *slot, traits, queue);
        Slot* next = nullptr;
        if (outcome != Outcome::Completed || !TryCompletePlainly(context, *slot, traits, true, next)) {
            next = FinishInFull(context, *slot, outcome, true);
        }
        slot = next;
        queue = kNoQueue;
    } while (slot != nullptr);
}

}  // namespace

void KeepCurrentException(Context& context, Slot& slot) noexcept {
    context.runtime.failures.Offer(slot, std::current_exception());
}

Outcome CallObserved(Context& context, Slot& slot, Traits traits, uint32_t queue, uint64_t& now) noexcept {
    if (context.runtime.phase.load(kRelaxed) == Phase::Cancelling) return Outcome::Cancelled;
    const uint64_t job = Pack(context.runtime.slots.HandleOf(slot));
    const uint64_t start = now != 0 ? now : Ticks();
    NoteClaim(context, slot, traits, queue, start);
    if (context.IsCapturing()) RecordAt(start, EventKind::Start, job, traits.Name());
    Frame frame = FrameFor(context, slot, traits);
    const Outcome outcome = Call(context, frame, nullptr);
    now = Ticks();
    if (context.IsCapturing()) RecordAt(now, EventKind::Complete, job, traits.Name());
    NoteExecution(context, frame, now - start);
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
    if (taking == Taking::FromQueue) {
        RunChain(context, &slot, seen.Number());
    } else {
        const Traits traits = slot.GetTraits();
        FinishInPlace(context, slot, traits, CallClaimed(context, slot, traits, seen.Number()));
    }
    return true;
}

}  // namespace chika::jobs::detail
