#include "worker/run_entry.hpp"

#include "worker/learning.hpp"
#include "worker/long_jobs.hpp"

namespace chika::jobs::detail {
namespace {

// Returns false if the entry has been put back.
CHIKA_INLINE bool RepayUnlessSibling(Context& context, const Slot& slot, Entry entry) {
    const Slot* owed = context.Owed().Parent();
    if (owed == nullptr) return true;
    if (slot.GetTraits().HasParent() && &context.Store().Slots()[slot.ParentIndex()] == owed) return true;
    return RepayParentHolding(context, entry);
}

// Returns the dependent to run next, already claimed, or null. With `kProbed` it times the job for the StealPacer.
template <bool kProbed>
CHIKA_INLINE Slot* RunInLoop(Context& context, Slot& slot, uint32_t queue) {
    const Traits traits = slot.GetTraits();
    if (kProbed) context.GetThief().Pacer().BeginProbe();
    const WaitResult outcome = CallClaimed(context, slot, traits, queue);
    if (kProbed) context.GetThief().Pacer().EndProbe();
    Slot* next = nullptr;
    if (outcome == WaitResult::Completed && TryCompletePlainly(context, slot, traits, true, next)) return next;
    return FinishInFull(context, slot, outcome, true);
}

CHIKA_NOINLINE Slot* RunProbed(Context& context, Slot& slot, uint32_t queue) {
    return RunInLoop<true>(context, slot, queue);
}

CHIKA_INLINE bool MustBeJudged(const Context& context, Taking taking) {
    return taking != Taking::InPlace && taking != Taking::Late && MustStayResponsive(context);
}

}  // namespace

WaitResult CallTimed(Context& context, Slot& slot, Traits traits, uint32_t queue, uint64_t& now) noexcept {
    const NameCosts& costs = context.Store().Costs();
    if (context.Store().Shutdown().IsCancelling()) return WaitResult::Cancelled;
    const uint64_t start = now = now != 0 ? now : Ticks();
    const uint64_t parkedBefore = context.Calls().ParkedTicks();
    const WaitResult outcome = CallObserved(context, slot, traits, queue, now);
    costs.NoteTime(now);
    // A graph measures each of its nodes itself.
    if (!traits.IsMeasured() || traits.RunsNodes()) return outcome;
    const uint64_t ticks = now > start ? now - start : 0;
    LearnFromRun(context, slot, ticks, ticks - std::min(ticks, context.Calls().ParkedTicks() - parkedBefore));
    return outcome;
}

bool RunEntry(Context& context, Entry entry, Taking taking) noexcept {
    if (IsRange(entry)) {
        if (taking != Taking::InPlace && context.Owed().Parent() != nullptr && !RepayParentHolding(context, entry))
            return false;
        ChunkRange& range = context.Store().RangeOf(entry);
        platform::PrefetchForWrite(&range);
        if (MustBeJudged(context, taking) && LeaveIfTooLong(context, entry)) return false;
        return range.GetRunner()(context, entry, taking);
    }
    const JobHandle job = Unpack(entry);
    Slot& slot = context.Store().Slots()[job.index];
    StartState seen = slot.Start().Load();
    if (!seen.Is(job.generation, StartState::kQueued)) return false;
    if (slot.GetTraits().IsMeasured() && MustBeJudged(context, taking) && LeaveIfTooLong(context, entry)) [[unlikely]] {
        return false;
    }
    const bool isInLoop = taking == Taking::FromQueue || taking == Taking::Stolen;
    if (isInLoop && !RepayUnlessSibling(context, slot, entry)) return false;
    if (!slot.Start().Replace(seen, StartState::Started(job.generation, context.Index()))) return false;
    CountClaim(context, seen.Number());
    uint32_t queue = seen.Number();
    Slot* next = &slot;
    if (taking == Taking::Stolen) {
        next = RunProbed(context, slot, std::exchange(queue, kFromNoQueue));
    } else if (!isInLoop) {
        const Traits traits = slot.GetTraits();
        FinishInPlace(context, slot, traits, CallClaimed(context, slot, traits, queue));
        return true;
    }
    for (; next != nullptr; queue = kFromNoQueue) next = RunInLoop<false>(context, *next, queue);
    return true;
}

}  // namespace chika::jobs::detail
