// ParallelInvoke and ParallelForAndWait: see "Calls that block" in PROTOCOL.md.
#include <chika/jobs/detail/run_in_place.hpp>
#include <chika/jobs/parallel_invoke.hpp>

#include "features/part_scope.hpp"
#include "features/range_plan.hpp"
#include "features/taken_part.hpp"
#include "system/runtime_holder.hpp"
#include "wait/outer_call.hpp"
#include "wait/wait.hpp"
#include "wait/yielding.hpp"
#include "worker/part_jobs.hpp"
#include "worker/submit.hpp"

#include <algorithm>
#include <optional>

namespace chika::jobs::detail {
namespace {

// On the caller's stack, which stays until every part has ended.
struct BlockingCall {
    const Work& work;
    RuntimeHolder& holder;
    Slot* job;  // the caller's, or null
    Label label;
    FirstFailure failure{};
};

struct Part : OfferedPart {
    BlockingCall* call;
    uint32_t begin;
    uint32_t end;
    RangePlan plan;
};

// One thread's run through some of a call's items. It offers the back half to other threads, does the front half in
// the same way, and then takes the back half itself if it is still there.
template <bool kIsLoop>
class Splitter {
public:
    CHIKA_INLINE Splitter(Context& context, BlockingCall& call, RangePlan plan = {})
        : m_context(context), m_call(call), m_plan(plan) {}

    void Run(uint32_t begin, uint32_t end) {
        if (kIsLoop && m_call.failure.IsSet()) return;
        if (end - begin > m_plan.size) return Split(begin, end);
        if (!kIsLoop || !std::exchange(m_plan.probes, false) || end - begin == 1) return RunRange(begin, end);
        const uint32_t rest = begin + RangePlan::ProbeSize(end - begin);
        RunRange(begin, rest);
        if (RangePlan::IsTooLong(m_context.GetRuntime(), ItemCost() * static_cast<float>(end - rest))) {
            m_plan = RangePlan::For(m_context.GetRuntime(), end - rest, ItemCost());
            m_plan.probes = false;
        }
        Run(rest, end);
    }

    // The ticks for each item that this thread ran, for a loop.
    [[nodiscard]] float ItemCost() const {
        return static_cast<float>(m_ticks) / static_cast<float>(std::max(m_items, 1U));
    }

private:
    void Split(uint32_t begin, uint32_t end) {
        const uint32_t middle = begin + (end - begin) / 2 + std::exchange(m_plan.lead, 0) / 2;
        Part part{{OpsFor<RunPart, false>::kOps, m_call.label.name}, &m_call, middle, end, m_plan};
        OfferedParts& offers = m_context.Offers();
        const uint32_t top = offers.Top();
        const bool isOffered = top != OfferedParts::kCapacity;
        if (isOffered) [[likely]] {
            offers.Offer(top, part);
            NotifyOfNewWork(m_context);
        } else {
            QueuePart(m_context, part);
        }
        Run(begin, middle);
        if ((isOffered && offers.TakeBack(top)) || MustRunTakenPart(m_context, part)) Run(middle, end);
    }

    struct RunPart {
        const OfferedPart* offered;

        void operator()() const {
            const auto& part = static_cast<const Part&>(*offered);
            BlockingCall& call = *part.call;
            Context& context = *call.holder.BindMember();
            const PartScope scope(context, call.job, call.label.traits, call.failure);
            Splitter(context, call, part.plan).Run(part.begin, part.end);
        }
    };

    CHIKA_INLINE void RunRange(uint32_t begin, uint32_t end) {
        if constexpr (kIsLoop) {
            if (HasUrgentWork(m_context)) YieldToUrgentWork(m_context, Traits());
            m_ticks -= Ticks();
        }
        RunKeepingFailure(m_context, m_call.failure, [&] { m_call.work.run(m_call.work.data, begin, end); });
        if constexpr (kIsLoop) {
            m_ticks += Ticks();
            m_items += end - begin;
            m_context.Counts().Add(Count::Chunks);
        }
    }

    Context& m_context;
    BlockingCall& m_call;
    RangePlan m_plan;
    uint64_t m_ticks = 0;
    uint32_t m_items = 0;
};

// Whether the calling thread may split the work on its own stack, with `routing` settled. If not, it becomes a job.
CHIKA_INLINE bool MaySplit(const Context& context, Traits& routing) {
    routing = routing.InheritingFrom(context.Calls().Top().GetTraits());
    return routing.IsOrdinary() && MaySplitCall(context);
}

CHIKA_INLINE void DeliverFailure(BlockingCall& call, JobResult<>* result) {
    if (call.failure.IsSet()) [[unlikely]] {
        Deliver({WaitResult::Failed, call.failure.Take()}, result);
    }
}

// As a loop like any other, which has every route, and shows in a trace.
CHIKA_NOINLINE void RunAsJob(JobSystem& jobs, Label label, const Work& work, bool isLoop, JobResult<>* result) {
    RuntimeHolder& holder = Access::HolderOf(jobs);
    const Context* caller = holder.BindMember();
    BlockingCall call{work, holder, caller != nullptr ? caller->Calls().Top().Job() : nullptr, label};
    const auto runChunk = [&call, isLoop](ParallelForRange range) {
        if (isLoop && call.failure.IsSet()) return;
        Context& context = *call.holder.BindMember();
        const PartScope scope(context, call.job, context.Calls().Top().GetTraits(), call.failure);
        RunKeepingFailure(context, call.failure, [&] { call.work.run(call.work.data, range.begin, range.end); });
    };
    SmallJobFunction function(ChunkCallableTag{}, runChunk);
    label.traits = label.traits.RoutingAs(JobKind::Loop);
    const JobHandle loop = SubmitLoop(jobs, {}, function, label, work.count, isLoop ? 0 : 1);
    // It is cancelled only before it starts, and stale only once a shutdown has finished it.
    bool hasRun = loop.IsValid() && jobs.TryWait(loop) != WaitResult::Cancelled;
    jobs.Release(loop);
    for (uint32_t begin = 0, size = isLoop ? work.count : 1; !hasRun; hasRun = (begin += size) == work.count) {
        if (Failure failure = RunInPlace(&jobs, [&] { work.run(work.data, begin, begin + size); })) {
            call.failure.Offer(std::move(failure));
        }
    }
    DeliverFailure(call, result);
}

}  // namespace

void InvokeEach(JobSystem& jobs, Label label, const Work& work, JobResult<>* result) {
    RuntimeHolder& holder = Access::HolderOf(jobs);
    Context* context = holder.BindMember();
    if (work.count == 0) return;
    if (context == nullptr || !MaySplit(*context, label.traits)) return RunAsJob(jobs, label, work, false, result);
    BlockingCall call{work, holder, context->Calls().Top().Job(), label};
    {
        std::optional<OuterCall> outer;
        if (!context->Calls().HasJobs()) outer.emplace(*context);
        const PartScope scope(*context, call.job, label.traits, call.failure);
        Splitter<false>(*context, call).Run(0, work.count);
    }
    DeliverFailure(call, result);
}

void RunInRanges(JobSystem& jobs, Label label, const Work& work, ItemCost& cost, JobResult<>* result) {
    RuntimeHolder& holder = Access::HolderOf(jobs);
    Context* context = holder.IsBound() ? t_thread.BoundContext() : holder.BindMember();
    if (work.count == 0) return;
    if (context == nullptr || !MaySplit(*context, label.traits)) [[unlikely]] {
        return RunAsJob(jobs, label, work, true, result);
    }
    const Runtime& runtime = context->GetRuntime();
    BlockingCall call{work, holder, context->Calls().Top().Job(), label};
    // With no workers the ranges must not depend on the clock.
    const float before = runtime.WorkerCount() != 0 ? cost.load(kRelaxed) : 0;
    const RangePlan plan = RangePlan::For(runtime, work.count, before);
    {
        std::optional<OuterCall> outer;
        if (!context->Calls().HasJobs()) outer.emplace(*context);
        const PartScope scope(*context, call.job, label.traits, call.failure);
        Splitter<true> splitter(*context, call, plan);
        const uint64_t start = plan.size < work.count ? Ticks() : 0;
        splitter.Run(0, work.count);
        // This thread's items may have been the cheap ones, and then the whole took longer than they say.
        const uint64_t whole = start != 0 ? Ticks() - start : 0;
        const bool wasLong = whole > runtime.TicksIn(8 * RangePlan::kSerialNanoseconds);
        const float now = std::max(
            {splitter.ItemCost(), wasLong ? static_cast<float>(whole) / static_cast<float>(work.count) : 0, 1e-6F});
        // Written only when it has changed, since many threads may run loops from one call site.
        if (now > 1.25F * before || now < 0.8F * before) cost.store(now, kRelaxed);
    }
    DeliverFailure(call, result);
}

}  // namespace chika::jobs::detail
