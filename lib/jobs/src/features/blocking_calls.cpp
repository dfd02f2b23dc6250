// ParallelForAndWait, and ParallelInvoke in all but its commonest form: see "Blocking calls" in PROTOCOL.md.
//
// Each is a loop like any other, which the caller waits for. But a loop that is not worth sharing should not cost a
// job. So the caller may begin the items on its own stack, and make a loop only of those that are left when that
// changes.
#include <chika/jobs/detail/run_in_place.hpp>
#include <chika/jobs/parallel_invoke.hpp>

#include "diagnostics/chunk_recorder.hpp"
#include "features/part_scope.hpp"
#include "features/taken_part.hpp"
#include "system/runtime_holder.hpp"
#include "wait/outer_call.hpp"
#include "wait/yielding.hpp"

#include <algorithm>
#include <optional>

namespace chika::jobs::detail {
namespace {

// A loop shorter than this is over before another thread could have helped.
constexpr uint64_t kSerialNanoseconds = 1500;
// Such a loop runs in about this many slices, each of which costs a read of the clock.
constexpr uint32_t kSlices = 8;
// A loop inside a loop with no more items than this is taken for a level of a tree search. Its items may cost anything,
// and there are too many such loops to read the clock for each.
constexpr uint32_t kMostItemsInTreeLevel = 32;

// It lies on the caller's stack, which stays until every item has ended.
class alignas(64) BlockingCall {
public:
    BlockingCall(JobSystem& jobs, Context* caller, Label label, const Work& work)
        : m_jobs(caller != nullptr ? System::StandInFor(*caller) : jobs),
          m_job(caller != nullptr ? caller->Calls().Top().Job() : nullptr),
          m_label(label),
          m_work(work) {}

    // Makes a loop of the items from `first` on, and waits for it.
    CHIKA_NOINLINE void ShareOut(uint32_t first) {
        const auto runChunk = [this, first, data = m_work.data](ParallelForRange range) {
            // Another thread would otherwise fetch this object, then the items' data, and then the body, one by one.
            platform::PrefetchForRead(data);
            Context& context = *Access::HolderOf(m_jobs).BindMember();
            const PartScope scope(context, m_job, {context.Calls().Top().GetTraits(), m_label.name}, m_failure);
            if (!IsAbandoned()) RunItems(context, first + range.begin, first + range.end);
        };
        SmallJobFunction function(ChunkCallableTag{}, runChunk);
        const Label label{m_label.traits.RoutingAs(JobKind::Loop).AsQuietChild(), m_label.name};
        const JobHandle loop = SubmitLoop(m_jobs, {}, function, label, m_work.count - first, m_work.isLoop ? 0 : 1);
        // It is cancelled only before it starts, and stale only once a shutdown has finished it.
        const bool hasRun = loop.IsValid() && m_jobs.TryWait(loop) != WaitResult::Cancelled;
        m_jobs.Release(loop);
        if (!hasRun) RunRefused(first);
    }

    // Runs one item at a time, and keeps all those after it on offer meanwhile.
    void RunWithRestOnOffer(Context& context) {
        OfferedParts& offers = context.Offers();
        for (uint32_t item = 0; !IsAbandoned(); ++item) {
            const uint32_t top = offers.Top();
            if (top == OfferedParts::kCapacity && item + 1 != m_work.count) return ShareOutRest(item);
            if (m_recorder && item != 0) m_recorder->NotePart(item);
            m_ownEnd = item + 1;
            if (item + 1 == m_work.count) return RunItems(context, item, item + 1);
            Rest rest(*this, item + 1);
            if (m_recorder) rest.RecordAs(m_recorder->Id());
            offers.Offer(top, rest);
            NotifyOfOffer(context);
            RunItems(context, item, item + 1);
            if (!offers.TakeBack(top)) {
                if (m_recorder) m_recorder->EndOwnParts(m_ownEnd, true);
                if (!MustRunTakenPart(context, rest)) return;
            }
            if (m_work.isLoop && HasUrgentWork(context)) YieldToUrgentWork(context, Traits());
        }
    }

    // Runs a loop that used to be short, in a few slices. Once those show that it is not short now, it shares the rest.
    void RunWhileShort(Context& context, NameCost& cost) {
        const auto limit = static_cast<float>(context.GetRuntime().TicksIn(2 * kSerialNanoseconds));
        const uint32_t count = m_work.count;
        const uint64_t start = Ticks();
        uint64_t now = start;
        uint32_t done = 0;
        // The first slice is the smallest, because a loop that has become heavy is most often heavy throughout.
        for (uint32_t size = std::max(count / 32, 1U); done != count && !IsAbandoned();
             size = std::min(count / kSlices + 1, count - done)) {
            if (m_recorder) m_recorder->NoteTinyPart(done);
            RunItems(context, done, done + size);
            m_ownEnd = done += size;
            const uint64_t before = std::exchange(now, Ticks());
            const auto ticks = static_cast<float>(static_cast<int64_t>(now - before));
            // One read of the clock may be a large part of a slice, so a slice counts only if it was long in itself.
            if (done != count && ticks > limit / kSlices &&
                ticks * static_cast<float>(count - done) > limit * static_cast<float>(size)) {
                cost.NoteItemTicks(ticks / static_cast<float>(size));
                return ShareOutRest(done);
            }
        }
        cost.NoteItemTicks(static_cast<float>(static_cast<int64_t>(now - start)) / static_cast<float>(done));
    }

    template <class Run>
    CHIKA_INLINE void RunOnOwnStack(Context& context, Run run) {
        std::optional<OuterCall> outer;
        if (!context.Calls().HasJobs()) outer.emplace(context);
        const PartScope scope(context, m_job, m_label, m_failure);
        if (context.GetHooks().IsCapturing()) [[unlikely]] {
            m_recorder.emplace(context.GetHooks(), m_label.name,
                               m_work.isLoop ? profiler::detail::kHasAutoGrain : profiler::detail::kIsFork);
        }
        run();
        if (!m_recorder) return;
        m_recorder->EndOwnParts(m_ownEnd, false);
        m_recorder->Join();
    }

    CHIKA_INLINE void DeliverFailure(JobResult<>* result) {
        if (m_failure.IsSet()) [[unlikely]] {
            Deliver({WaitResult::Failed, m_failure.Take()}, result);
        }
    }

private:
    // The items from `m_first` on, as a part that another thread may take.
    class Rest : public OfferedPart {
    public:
        CHIKA_INLINE Rest(BlockingCall& call, uint32_t first)
            : OfferedPart(OpsFor<Run, false>::kOps, call.m_label.name, call.m_job), m_call(call), m_first(first) {}

    private:
        struct Run {
            const OfferedPart* part;
            void operator()() const { static_cast<const Rest*>(part)->RunTaken(); }
        };

        void RunTaken() const {
            Context& context = *Access::HolderOf(m_call.m_jobs).BindMember();
            const PartScope scope(context, m_call.m_job, m_call.m_label, m_call.m_failure);
            if (m_call.IsAbandoned()) return;
            const RecordedChunks recorded(RecordedAs(), m_call.m_label.name, m_first, m_call.m_work.count);
            m_first + 1 == m_call.m_work.count ? m_call.RunItems(context, m_first, m_first + 1)
                                               : m_call.ShareOut(m_first);
        }

        BlockingCall& m_call;
        uint32_t m_first;
    };

    void ShareOutRest(uint32_t first) {
        if (m_recorder) m_recorder->EndOwnParts(std::max(first, 1U), false);
        ShareOut(first);
    }

    // After a failure a loop starts no more items. ParallelInvoke calls every callable all the same.
    [[nodiscard]] bool IsAbandoned() const { return m_failure.IsSet() && m_work.isLoop; }

    CHIKA_INLINE void RunItems(Context& context, uint32_t begin, uint32_t end) {
        RunKeepingFailure(context, m_failure, [&] { m_work.run(m_work.data, begin, end); });
        context.Counts().Add(Count::Steps);
    }

    void RunRefused(uint32_t first) {
        for (uint32_t begin = first, end = 0; begin != m_work.count && !IsAbandoned(); begin = end) {
            end = m_work.isLoop ? m_work.count : begin + 1;
            if (Failure failure = RunInPlace(&m_jobs, [&] { m_work.run(m_work.data, begin, end); }))
                m_failure.Offer(std::move(failure));
        }
    }

    JobSystem& m_jobs;
    Slot* const m_job;  // the caller's, or null
    const Label m_label;
    const Work m_work;
    FirstFailure m_failure;
    // The rest is only the caller's, so it keeps off the cache lines that other threads read.
    alignas(64) uint32_t m_ownEnd = 0;  // of the items that it has begun on its own stack
    std::optional<CallRecorder> m_recorder;
};

}  // namespace

void RunAndWait(JobSystem& jobs, Label label, const Work& work, JobResult<>* result) {
    if (work.count == 0) return;
    Context* context = Access::HolderOf(jobs).BindMember();
    const Traits caller = context != nullptr ? context->Calls().Top().GetTraits() : Traits();
    label.traits = label.traits.InheritingFrom(caller);
    BlockingCall call(jobs, context, label, work);
    const bool isNested = caller.Kind() == JobKind::Part || caller.Kind() == JobKind::Loop;
    if (context == nullptr || !label.traits.IsOrdinary() || !MaySplitCall(*context)) [[unlikely]] {
        call.ShareOut(0);
    } else if (!work.isLoop || (isNested && work.count <= kMostItemsInTreeLevel)) {
        call.RunOnOwnStack(*context, [&] { call.RunWithRestOnOffer(*context); });
    } else {
        const Runtime& runtime = context->GetRuntime();
        NameCost& cost = runtime.Costs()[label.name];
        const float expectedTicks = cost.ItemTicks() * static_cast<float>(work.count);
        if (expectedTicks != 0 && expectedTicks < static_cast<float>(runtime.TicksIn(kSerialNanoseconds))) {
            call.RunOnOwnStack(*context, [&] { call.RunWhileShort(*context, cost); });
        } else {
            call.ShareOut(0);
        }
    }
    call.DeliverFailure(result);
}

}  // namespace chika::jobs::detail
