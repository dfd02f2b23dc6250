// The one engine behind every kind of loop: see "Loops" in PROTOCOL.md.
#include <chika/jobs/parallel_reduce.hpp>

#include "diagnostics/chunk_recorder.hpp"
#include "features/batch_sizer.hpp"
#include "features/grain_chooser.hpp"
#include "system/runtime_holder.hpp"
#include "wait/wait.hpp"
#include "wait/yielding.hpp"
#include "worker/learning.hpp"
#include "worker/submit.hpp"
#include "worker/take_entry.hpp"

#include <optional>

namespace chika::jobs::detail {
namespace {

// A Low loop goes back to the scheduling loop this often, in case other work has come.
constexpr uint64_t kLowLoopTurnNanoseconds = 100'000;

constexpr const char* kCountMessage = "a loop takes fewer than 2^32 items: let each item stand for several";

bool RunRange(Context& context, Entry entry, Taking taking) noexcept;

// Makes a vacant record a range with one user.
Entry FillRange(RangeArena::Item item, JobHandle loop, Span span, ChunkRange::Shape shape, bool isOrphaned) {
    return Pack({item.id | kRangeBit, item.record->Fill(RunRange, Pack(loop), span, shape, isOrphaned)});
}

// One thread's part in a loop, from the moment that it owns a range.
class RangeRunner final : PrivateWork {
public:
    RangeRunner(Context& context, Slot& slot, Entry own, Taking taking)
        : m_context(context),
          m_slot(slot),
          m_own(context.GetRuntime().RangeOf(own)),
          m_ownEntry(own),
          m_activation(context.Calls().Top(), &slot, slot.GetTraits()),
          m_mayGiveUp(taking != Taking::InPlace && !context.HasOwnSource()) {}

    // Queues an entry for the range, so that idle threads can reach the chunks beyond the next. So can this thread, if
    // a chunk parks.
    void Invite() {
        if (Remaining() > 1) Push(m_context, m_ownEntry, m_activation.GetTraits());
    }

    void Run(Entry victim) {
        const bool timed = m_activation.GetTraits().IsTimed();
        const Entry outerLoop = m_context.Hints().Loop();
        m_context.Hints().SetLoop(m_own.Loop());
        const uint64_t parkedBefore = m_context.Calls().ParkedTicks();
        m_startedAt = timed || m_activation.GetTraits().Urgency() == JobPriority::Low ? Ticks() : 0;
        if (m_own.GetShape().count == 0) [[unlikely]] {
            NoteEmptyLoop();
        }
        const ChunkRange::Shape shape = m_own.GetShape();
        if (shape.grain == 0)
            m_autoGrain.emplace(m_context.GetRuntime(), m_context.Store().Costs()[m_slot.Name()], shape.count);
        // The scheduling loop has just looked for urgent work, but a wait has not.
        bool keptRange = (m_mayGiveUp || GiveWayToUrgentWork()) && RunOwnChunks();
        while (keptRange && (Refill(victim) || Refill(m_slot.NewestRange())))
            keptRange = GiveWayToUrgentWork() && RunOwnChunks();
        m_autoGrain.reset();

        m_context.Hints().SetLoop(outerLoop);
        if (timed)
            NoteTime(std::max(Ticks(), m_startedAt) - m_startedAt, m_context.Calls().ParkedTicks() - parkedBefore);
        if (!keptRange) {
            // The owner's reference to the range stays, and passes to the next owner. Pairs with RunRange.
            m_own.Orphan();
            Push(m_context, m_ownEntry, m_activation.GetTraits());
        } else if (m_own.Users().Leave()) {
            LeaveFamily(m_context, m_slot, 1);
        }
    }

private:
    // Only the owner moves the front of a range, so the front is still where the batch ends.
    void Publish() noexcept override {
        const uint32_t unstarted = m_activation.DropBatch();
        if (unstarted == 0) return;
        m_own.Chunks().PutBack(unstarted);
        Push(m_context, m_ownEntry, m_activation.GetTraits());
    }

    [[nodiscard]] uint32_t Remaining() const { return m_own.Chunks().Load().Size(); }

    // 0 outside a capture.
    [[nodiscard]] uint64_t RecordedLoop() const { return m_context.GetHooks().IsCapturing() ? m_own.Loop() : 0; }

    // A thread can leave a loop after any chunk, so it is the chunks that make it long or short.
    CHIKA_NOINLINE void NoteTime(uint64_t ticks, uint64_t parkedTicks) {
        const Traits traits = m_activation.GetTraits();
        m_context.GetHooks().AddExecutionTime(traits, ticks, m_activation.WaitedTicks());
        m_context.Store().Costs().NoteTime(m_startedAt);
        if (traits.IsMeasured() && m_claims != 0)
            LearnFromRun(m_context, m_slot, ticks, (ticks - std::min(ticks, parkedTicks)) / m_claims);
    }

    // A loop with no slice in the trace would never seem to have run, or to have waited for its prerequisites.
    CHIKA_NOINLINE void NoteEmptyLoop() const {
        if (!m_context.GetHooks().IsCapturing()) return;
        for (const EventKind kind : {EventKind::Start, EventKind::Complete}) Record(kind, m_own.Loop(), m_slot.Name());
    }

    // Returns false if it stopped early, so that the range can be orphaned.
    bool RunOwnChunks() {
        for (Span span = m_own.Chunks().Load(); span.Size() != 0;) {
            const bool abandoned = m_slot.Family().AnyFailed();
            const bool watched = m_context.GetHooks().IsAlwaysWatched();
            const uint32_t count = abandoned     ? span.Size()
                                   : m_autoGrain ? m_autoGrain->Next(span.Size())
                                   : watched     ? 1
                                                 : BatchSize(span.Size());
            if (!m_own.Chunks().TryTakeFront(span, count)) continue;
            if (abandoned) break;
            ++m_claims;
            if (watched) {
                RunWatchedChunk({span.next, span.next + count});
            } else if (m_autoGrain) {
                const RecordedChunks recorded(RecordedLoop(), m_slot.Name(), span.next, span.next + count);
                RunChunk({span.next, span.next + count});
            } else if (m_context.GetRuntime().WorkerCount() == 0) {
                RunBatch<true>({span.next, span.next + count});
            } else {
                RunBatch<false>({span.next, span.next + count});
            }
            if (m_autoGrain) m_autoGrain->NoteChunk(count);
            if (!GiveWayToUrgentWork()) return false;
            span = m_own.Chunks().Load();
        }
        return true;
    }

    // For before the next chunk. Returns false if the thread must orphan the range and go back to the scheduling loop.
    CHIKA_INLINE bool GiveWayToUrgentWork() {
        if (m_mayGiveUp) return !ShouldGiveUp() || Remaining() == 0;
        if (HasUrgentWork(m_context) && Remaining() != 0) [[unlikely]] {
            YieldToUrgentWork(m_context, m_activation.GetTraits());
        }
        return true;
    }

    CHIKA_INLINE uint32_t BatchSize(uint32_t remaining) {
        const Runtime& runtime = m_context.GetRuntime();
        return runtime.WorkerCount() == 0 && m_mayGiveUp ? 1 : m_sizer.Next(runtime, remaining);
    }

    // A chunk that parks or fails shortens the batch. With no workers a batch is not timed, and could keep a High job
    // waiting for long, so `kYields` looks for one after each chunk.
    template <bool kYields>
    CHIKA_INLINE void RunBatch(Span chunks) {
        m_activation.BeginBatch(chunks);
        const auto invoke = m_slot.Ops().invoke;
        void* callable = m_slot.Callable();
        const uint32_t count = m_own.GetShape().count;
        const uint32_t grain = m_own.GetShape().grain;
        const auto runChunks = [&] {
            for (uint32_t index = chunks.next; index != m_activation.Batch().end; ++index) {
                const ParallelForRange chunk = ChunkAt(index, count, grain);
                m_activation.NoteStarted(index);
                m_context.Counts().Add(Count::Chunks);
                invoke(callable, &chunk);
                if (kYields && (m_context.GetRuntime().Queues().NonEmpty() & kHighQueues) != 0 &&
                    m_activation.Batch().Size() != 0) {
                    YieldToUrgentWork(m_context, m_activation.GetTraits());
                }
            }
        };
        std::optional<BatchRecorder> recorder;
        if (RecordedLoop() != 0) [[unlikely]] {
            recorder.emplace(m_own.Loop(), m_slot.Name(), chunks.next, m_activation.Batch().next);
        }
        m_context.Calls().Push(m_activation);
        m_context.Calls().Hold(*this);
        Guarded(runChunks, [&] { FailCurrentWork(m_context, Failure(std::current_exception())); });
        // A chunk counts as it begins. One that parked has made progress again by now.
        m_context.Counts().Add(Count::Steps);
        m_context.Calls().StopHolding(*this);
        m_context.Calls().Pop(m_activation);
    }

    CHIKA_INLINE void RunChunk(ParallelForRange chunk) {
        m_context.Calls().Push(m_activation);
        Guarded([&] { m_slot.Ops().invoke(m_slot.Callable(), &chunk); },
                [&] { FailCurrentWork(m_context, Failure(std::current_exception())); });
        m_context.Calls().Pop(m_activation);
        m_context.Counts().Add(Count::Chunks);
    }

    // A chunk of automatic size is known by its first item.
    CHIKA_NOINLINE void RunWatchedChunk(Span taken) {
        const auto [count, grain, shuffleKey] = m_own.GetShape();
        const uint32_t index = m_context.GetShuffler().IsOn()
                                   ? Shuffler::Permute(taken.next, ChunkCount(count, grain), shuffleKey)
                                   : taken.next;
        const Hooks& hooks = m_context.GetHooks();
        const RecordedChunks recorded(RecordedLoop(), m_slot.Name(), index, index + taken.Size());
        hooks.Tell(&JobObserver::OnJobBegin, m_slot);
        RunChunk(grain == 0 ? ParallelForRange{taken.next, taken.end} : ChunkAt(index, count, grain));
        hooks.Tell(&JobObserver::OnJobEnd, m_slot);
    }

    [[nodiscard]] bool ShouldGiveUp() const {
        if (m_context.GetShuffler().IsOn() && m_context.GetShuffler().Below(2) == 0) return true;
        if (m_activation.GetTraits().IsOrdinary()) return HasUrgentWork(m_context);
        if (m_activation.GetTraits().Urgency() == JobPriority::Low) {
            // With no workers the order must not depend on the clock.
            const Runtime& runtime = m_context.GetRuntime();
            if (runtime.WorkerCount() == 0 || Ticks() - m_startedAt > runtime.TicksIn(kLowLoopTurnNanoseconds))
                return true;
        }
        // The urgent work might be this loop's own entries.
        const bool isUrgent = (SharedQueueFor(m_activation.GetTraits()) & m_context.UrgentQueues()) != 0;
        return isUrgent ? !m_context.Thread().Woken().IsEmpty() : HasUrgentWork(m_context);
    }

    // Refills the thread's empty range with half of another. The thread tries only the ranges that it knows of, so the
    // cost does not grow with the threads. Stealing finds the others.
    bool Refill(Entry entry) {
        if (entry == 0 || entry == m_ownEntry) return false;
        ChunkRange& other = m_context.GetRuntime().RangeOf(entry);
        // Both lines are about to be written: one if there is more to take, the other if not.
        platform::PrefetchForWrite(&other);
        platform::PrefetchForWrite(&m_slot.Family());
        const uint32_t remaining = other.Chunks().Load().Size();
        if (remaining == 0 || (m_autoGrain && !m_autoGrain->IsWorthSharing(remaining))) return false;
        if (!other.Users().TryJoin(Unpack(entry).generation)) return false;
        uint32_t left = 0;
        const Span half = other.Chunks().SplitOff(left);
        m_own.Chunks().Refill(half);
        if (other.Users().Leave()) LeaveFamily(m_context, m_slot, 1);
        Invite();
        return half.Size() != 0;
    }

    Context& m_context;
    Slot& m_slot;
    ChunkRange& m_own;
    Entry m_ownEntry;
    LoopActivation m_activation;
    BatchSizer m_sizer;
    std::optional<GrainChooser> m_autoGrain;  // if the loop has no grain, and so its ranges count items and not chunks
    bool m_mayGiveUp;
    uint32_t m_claims = 0;
    uint64_t m_startedAt = 0;
};

// Whether the loop's chunks may run, starting it if need be.
bool EnsureStarted(Context& context, Slot& slot, JobHandle loop) {
    if (context.GetRuntime().Shutdown().IsCancelling()) CancelJob(context, loop, false);
    StartState seen = slot.Start().Load();
    if (seen.Is(loop.generation, StartState::kQueued) &&
        slot.Start().Replace(seen, StartState::Started(loop.generation, context.Index()))) {
        CountClaim(context, seen.Number());
        const Traits traits = slot.GetTraits();
        if (context.GetHooks().IsObserved(traits)) context.GetHooks().OnClaim(slot, traits, seen.Number(), Ticks());
        return true;
    }
    return seen.Is(loop.generation, StartState::kClaimed) && !seen.NeverRan();
}

// Makes a new range for this thread from the back half of the entry's range, to which the caller holds a reference.
// Returns 0 if that range is empty.
Entry SplitIntoNewRange(Context& context, Slot& slot, Entry entry, Taking taking) {
    ChunkRange& victim = context.GetRuntime().RangeOf(entry);
    const RangeArena::Item item = context.TakeRange();
    if (item.record == nullptr) [[unlikely]] {
        // Left for a thread that has memory, or for this one once a loop of its own has ended.
        if (taking != Taking::InPlace) Push(context, entry, slot.GetTraits());
        return 0;
    }
    // The owner takes the range's line back for each chunk, so all that is needed of it is done at once.
    const JobHandle loop = Unpack(victim.Loop());
    const ChunkRange::Shape shape = victim.GetShape();
    uint32_t left = 0;
    const Span half = victim.Chunks().SplitOff(left);
    if (half.Size() == 0) return 0;
    platform::PrefetchForRead(slot.Callable());
    slot.Family().Join();
    const Entry own = FillRange(item, loop, half, shape, false);
    slot.SetNewestRange(own);
    if (left != 0 && taking != Taking::InPlace) Push(context, entry, slot.GetTraits());
    return own;
}

bool RunRange(Context& context, Entry entry, Taking taking) noexcept {
    ChunkRange& range = context.GetRuntime().RangeOf(entry);
    if (!range.Users().TryJoin(Unpack(entry).generation)) return false;
    const JobHandle loop = Unpack(range.Loop());
    Slot& slot = context.GetRuntime().Slots()[loop.index];

    Entry own = 0;
    // Whoever owns a range has started the loop, and this acquires what it saw.
    const bool orphaned = range.IsOrphaned();
    if (!orphaned || EnsureStarted(context, slot, loop)) {
        // Pairs with Orphan.
        const bool adopts = orphaned && range.TryAdopt();
        own = adopts ? entry : SplitIntoNewRange(context, slot, entry, taking);
    }
    if (range.Users().Leave()) LeaveFamily(context, slot, 1);
    if (own == 0) return false;

    RangeRunner runner(context, slot, own, taking);
    if (own != entry || taking != Taking::InPlace) runner.Invite();
    if (taking != Taking::InPlace) WakeHelpers(context);
    runner.Run(entry);
    context.Deques().DropStale(context.Store());
    return true;
}

}  // namespace

JobHandle SubmitLoop(JobSystem& jobs, Prerequisites prerequisites, SmallJobFunction& function, Label label,
                     uint32_t count, uint32_t grain) {
    RuntimeHolder& holder = Access::HolderOf(jobs);
    const ScopedContext context(holder);
    if (!context) return holder.Refuse(label);
    Runtime& runtime = context->GetRuntime();
    const RangeArena::Item item = context->TakeRange();
    if (item.record == nullptr) Refuse(*context);
    Slot* slot = item.record != nullptr ? Reserve(*context, label.traits) : nullptr;
    if (slot == nullptr) return ReportIfDetached(*context, label);
    if (const Slot* caller = context->Calls().Top().Job(); caller != nullptr && label.traits.IsInternal()) {
        label.traits = label.traits.InheritingFrom(context->Calls().Top().GetTraits());
        if (MakeChild(*context, *slot, runtime.Slots().HandleOf(*caller), label) == nullptr) return kRefused;
    }
    const uint64_t recordFlags = grain == 0                    ? profiler::detail::kHasAutoGrain
                                 : label.traits.IsQuietChild() ? profiler::detail::kIsFork
                                                               : 0;
    // The order must repeat with no workers, and also with a seed.
    if (grain == 0 && (runtime.WorkerCount() == 0 || context->GetShuffler().IsOn()))
        grain = GrainChooser::FixedFor(runtime, count);
    const auto key =
        static_cast<uint32_t>(context->GetShuffler().IsOn() ? context->GetShuffler().Below(UINT32_MAX) : 0);
    const NewJob loop = Fill(*context, *slot, function, label);
    const Entry entry = FillRange(item, loop.handle, {0, ChunkCount(count, grain)}, {count, grain, key}, true);
    slot->SetNewestRange(entry);
    return LaunchAfter(*context, loop, entry, prerequisites, recordFlags);
}

void FailForCount(JobResult<>* result) {
    Deliver({WaitResult::Failed, Failure(Failure::kUsage, kCountMessage)}, result);
}

JobHandle RefuseForCount(bool throws) {
    if (throws) FailForCount(nullptr);
    platform::PrintLine(kCountMessage);
    return kRefused;
}

}  // namespace chika::jobs::detail
