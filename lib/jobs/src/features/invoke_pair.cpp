// ParallelInvoke's usual case: two callables and no options, inside another call's part. The header calls them itself,
// between these three steps.
#include <chika/jobs/parallel_invoke.hpp>

#include "diagnostics/chunk_recorder.hpp"
#include "features/part_scope.hpp"
#include "features/taken_part.hpp"
#include "system/runtime_holder.hpp"

#include <new>

namespace chika::jobs::detail {
namespace {

struct Pair : OfferedPart {
    // Not an aggregate, which GCC would clear in full first.
    CHIKA_INLINE Pair(const CallableOps& run, uint32_t nameId, Context& caller, uint32_t place)
        : OfferedPart(run, nameId, caller.Calls().Top().Job()),
          activation(caller.Calls().Top(), caller.Calls().Top().Job(), {caller.Calls().Top().GetTraits(), nameId},
                     failure),
          context(&caller),
          top(place) {}

    PartActivation activation;
    Context* context;
    uint32_t top;
    void (*runSecond)(void* second);
    void* second;
    FirstFailure failure;
    // It is made only during a capture, and RecordedAs tells whether it was.
    union {
        CallRecorder recorder;
    };
};

struct RunSecond {
    OfferedPart* offered;

    void operator()() const {
        auto& pair = static_cast<Pair&>(*offered);
        Context& context = MemberContextIn(pair.context->GetRuntime());
        const PartScope scope(context, pair.activation.Job(), {Traits(), pair.activation.Name()}, pair.failure);
        const RecordedChunks recorded(pair.RecordedAs(), pair.activation.Name(), 1, 2);
        RunKeepingFailure(context, pair.failure, [&] { pair.runSecond(pair.second); });
    }
};

CHIKA_INLINE Pair& PairIn(PairState& state) {
    static_assert(sizeof(Pair) <= sizeof state);
    return *std::launder(reinterpret_cast<Pair*>(&state));
}

CHIKA_NOINLINE bool NotifyOfPair(Context& context) {
    NotifyOfOffer(context);
    return true;
}

// Always returns true. That lets BeginPair end in a tail call, and so save no registers for the rare cases.
CHIKA_INLINE bool OfferSecond(Context& context, Pair& pair, uint32_t top) {
    context.Calls().Push(pair.activation);
    context.Offers().Offer(top, pair);
    return !context.GetRuntime().GetSleepers().AnyAsleep() || NotifyOfPair(context);
}

CHIKA_NOINLINE bool OfferSecondRecorded(Pair& pair) {
    ::new (&pair.recorder) CallRecorder(pair.context->GetHooks(), pair.activation.Name(), profiler::detail::kIsFork);
    pair.RecordAs(pair.recorder.Id());
    return OfferSecond(*pair.context, pair, pair.top);
}

CHIKA_NOINLINE bool TakeSecondBackRecorded(Pair& pair) {
    pair.context->Counts().Add(Count::Steps);
    if (pair.context->Offers().TakeBack(pair.top)) {
        pair.recorder.NotePart(1);
        return true;
    }
    pair.recorder.EndOwnParts(1, true);
    return MustRunTakenPart(*pair.context, pair);
}

CHIKA_NOINLINE void EndUnusualPair(Pair& pair, JobResult<>* result) {
    if (pair.RecordedAs() != 0) {
        pair.recorder.EndOwnParts(2, false);
        pair.recorder.Join();
    }
    pair.activation.Below()->AddWaitedTicks(pair.activation.WaitedTicks());
    if (pair.failure.IsSet()) Deliver({WaitResult::Failed, pair.failure.Take()}, result);
}

}  // namespace

bool BeginPair(JobSystem& jobs, uint32_t name, PairState& state, void (*runSecond)(void*), void* second) noexcept {
    if (!Access::HolderOf(jobs).IsBound()) return false;
    Context& context = *t_thread.BoundContext();
    const uint32_t top = context.Offers().Top();
    if (!context.Calls().Top().GetTraits().IsOrdinaryPart() || top == OfferedParts::kCapacity || !MaySplitCall(context))
        return false;
    Pair& pair = *::new (static_cast<void*>(&state)) Pair(OpsFor<RunSecond, false>::kOps, name, context, top);
    pair.runSecond = runSecond;
    pair.second = second;
    if (context.GetHooks().IsCapturing()) [[unlikely]] {
        return OfferSecondRecorded(pair);
    }
    return OfferSecond(context, pair, top);
}

bool TakeSecondBack(PairState& state) noexcept {
    Pair& pair = PairIn(state);
    if (pair.RecordedAs() != 0) [[unlikely]] {
        return TakeSecondBackRecorded(pair);
    }
    Context& context = *pair.context;
    const bool isStillThere = context.Offers().TakeBack(pair.top);
    context.Counts().Add(Count::Steps);  // after the exchange, which would otherwise wait for this store
    return isStillThere || MustRunTakenPart(context, pair);
}

void FailPair(PairState& state) noexcept {
    Pair& pair = PairIn(state);
    AbortIfActivationsSkipped(*pair.context, pair.activation);
    pair.failure.Offer(Failure(std::current_exception()));
}

void EndPair(PairState& state, JobResult<>* result) {
    Pair& pair = PairIn(state);
    Context& context = *pair.context;
    context.Calls().Pop(pair.activation);
    context.Counts().Add(Count::Steps);
    if ((pair.activation.WaitedTicks() | pair.RecordedAs()) != 0 || pair.failure.IsSet()) EndUnusualPair(pair, result);
}

}  // namespace chika::jobs::detail
