// ParallelInvoke's usual case: two callables and no options, inside another call's part. The header calls them itself,
// between these three steps.
#include <chika/jobs/parallel_invoke.hpp>

#include "core/taken_parts.hpp"
#include "core/wait.hpp"
#include "features/part_scope.hpp"

#include <new>

namespace chika::jobs::detail {
namespace {

struct Pair : OfferedPart {
    // Not an aggregate, which GCC would clear in full first.
    CHIKA_INLINE Pair(const CallableOps& run, uint32_t nameId, Context& caller, uint32_t place)
        : OfferedPart{&run, nameId},
          frame{{caller.frame, caller.frame->slot, caller.frame->traits, caller.frame->depth + 1}, &failure},
          context(&caller),
          top(place) {}

    PartFrame frame;
    Context* context;
    uint32_t top;
    void (*runSecond)(void* second);
    void* second;
    FirstFailure failure;
};

struct RunSecond {
    OfferedPart* offered;

    void operator()() const {
        auto& pair = static_cast<Pair&>(*offered);
        Context& context = ResidentIn(pair.context->runtime);
        const PartScope scope(context, pair.frame.slot, Traits(), pair.failure);
        RunKeepingFailure(context, pair.failure, [&] { pair.runSecond(pair.second); });
    }
};

CHIKA_INLINE Pair& PairIn(PairState& state) {
    static_assert(sizeof(Pair) <= sizeof state);
    return *std::launder(reinterpret_cast<Pair*>(&state));
}

CHIKA_NOINLINE bool NotifyOfPair(Context& context) {
    NotifyOfNewWork(context);
    return true;
}

CHIKA_NOINLINE void EndUnusualPair(Pair& pair, Ending* ending) {
    pair.frame.below->waitedTicks += pair.frame.waitedTicks;
    if (pair.failure.IsSet()) Deliver({WaitResult::Failed, pair.failure.Take()}, ending);
}

}  // namespace

bool BeginPair(JobSystem& jobs, uint32_t name, PairState& state, void (*runSecond)(void*), void* second) noexcept {
    if (!Access::HolderOf(jobs).IsBound()) return false;
    Context& context = *t_thread.binding.context;
    const uint32_t top = context.offers.Top();
    if (!context.frame->traits.IsOrdinaryPart() || top == OfferedParts::kCapacity || !MaySplitCall(context))
        return false;
    Pair& pair = *::new (static_cast<void*>(&state)) Pair(OpsFor<RunSecond, false>::kOps, name, context, top);
    pair.runSecond = runSecond;
    pair.second = second;
    context.frame = &pair.frame;
    context.offers.Offer(top, pair);
    return !context.runtime.sleepers.AnyAsleep() || NotifyOfPair(context);
}

bool TakeSecondBack(PairState& state) noexcept {
    Pair& pair = PairIn(state);
    return pair.context->offers.TakeBack(pair.top) || MustRunTakenPart(*pair.context, pair);
}

void FailPair(PairState& state) noexcept {
    Pair& pair = PairIn(state);
    RefuseSkippedFrames(*pair.context, &pair.frame);
    pair.failure.Offer(Failure(std::current_exception()));
}

void EndPair(PairState& state, Ending* ending) {
    Pair& pair = PairIn(state);
    CHIKA_ASSERT(pair.context->frame == &pair.frame);
    pair.context->frame = pair.frame.below;
    if (pair.frame.waitedTicks != 0 || pair.failure.IsSet()) EndUnusualPair(pair, ending);
}

}  // namespace chika::jobs::detail
