#include "core/loop_seam.hpp"

#include <chika/jobs/parallel_reduce.hpp>

#include "core/parking.hpp"
#include "core/runtime_holder.hpp"
#include "core/submit.hpp"
#include "core/take_entry.hpp"
#include "core/wait.hpp"
#include "features/batch_sizer.hpp"

namespace chika::jobs::detail {
namespace {

// A Low loop goes back to the scheduling loop this often, in case other work has come.
constexpr uint64_t kLowLoopTurnNanoseconds = 100'000;

// Enough that uneven items even out, and few enough that claiming them costs little.
constexpr uint32_t kAutoChunksForEachThread = 128;

constexpr const char* kCountMessage = "a loop takes fewer than 2^32 items: let each item stand for several";

// A vacant record becomes a range with one pin.
Entry FillRange(RangeArena::Item item, JobHandle loop, Span span, ChunkRange::Shape shape, bool orphaned) {
    ChunkRange& range = *item.record;
    range.shape = shape;
    range.loop.store(Pack(loop), kRelease);  // pairs with JobOf
    range.span.Refill(span);
    range.orphaned.store(orphaned, kRelease);  // pairs with IsStaleRange
    const uint32_t generation = range.pins.Generation() + 1;
    range.pins.Reset(generation);
    return Pack({item.id | kRangeBit, generation});
}

// One thread's part in a loop, from the moment that it owns a range.
class RangeRunner {
public:
    RangeRunner(Context& context, Slot& slot, Entry own, Taking taking)
        : m_context(context),
          m_slot(slot),
          m_own(RangeOf(context.runtime, own)),
          m_frame{FrameFor(context, slot, slot.GetTraits()), own},
          m_mayGiveUp(taking != Taking::InPlace && context.pump == nullptr) {}

    // So that idle threads, or this one if a chunk parks, can reach the chunks beyond the next.
    void Invite() {
        if (Remaining() > 1) Push(m_context, m_frame.range, m_frame.traits);
    }

    void Run(Entry victim) {
        const bool timed = m_frame.traits.Weight() != 0;
        m_startedAt = timed || m_frame.traits.Priority() == JobPriority::Low ? Ticks() : 0;
        if (m_own.shape.count == 0) [[unlikely]] {
            NoteEmptyLoop();
        }
        bool keptRange = RunOwnChunks();
        while (keptRange && (Refill(victim) || Refill(m_slot.range.load(kAcquire)))) keptRange = RunOwnChunks();

        if (timed) NoteExecution(m_context, m_frame, Ticks() - m_startedAt);
        if (!keptRange) {
            // The owner's pin stays, for the next owner. Pairs with RunRange.
            m_own.orphaned.store(true, kRelease);
            Push(m_context, m_frame.range, m_frame.traits);
        } else if (m_own.pins.Leave()) {
            LeaveFamily(m_context, m_slot, 1);
        }
    }

private:
    [[nodiscard]] uint32_t Remaining() const { return m_own.span.Load().Size(); }

    // With no slice it would never seem to have run, or to have waited for its prerequisites.
    CHIKA_NOINLINE void NoteEmptyLoop() const {
        if (!m_context.IsCapturing()) return;
        for (const EventKind kind : {EventKind::Start, EventKind::Complete})
            Record(kind, m_own.loop.load(kRelaxed), m_slot.Name());
    }

    // False if it stopped early to give the range up.
    bool RunOwnChunks() {
        for (Span span = m_own.span.Load(); span.Size() != 0;) {
            const bool abandoned = m_slot.family.AnyFailed();
            const bool watched = m_context.IsWatched();
            const uint32_t count = abandoned ? span.Size() : watched ? 1 : BatchSize(span.Size());
            if (!m_own.span.TryTakeFront(span, count)) continue;
            if (abandoned) break;
            if (watched) {
                RunWatchedChunk(span.next);
            } else if (m_context.runtime.workerCount == 0) {
                RunBatch<true>({span.next, span.next + count});
            } else {
                RunBatch<false>({span.next, span.next + count});
            }
            if (m_mayGiveUp) {
                if (ShouldGiveUp() && Remaining() != 0) return false;
            } else if (HasUrgentWork(m_context) && Remaining() != 0) [[unlikely]] {
                YieldToUrgentWork(m_context, m_frame.traits);
            }
            span = m_own.span.Load();
        }
        return true;
    }

    CHIKA_INLINE uint32_t BatchSize(uint32_t remaining) {
        const Runtime& runtime = m_context.runtime;
        return runtime.workerCount == 0 && m_mayGiveUp ? 1 : m_sizer.Next(runtime, remaining);
    }

    // A chunk that parks or fails shortens the batch. With no workers a batch is not timed, and could keep a High job
    // waiting for long, so `kYields` looks for one after each chunk.
    template <bool kYields>
    CHIKA_INLINE void RunBatch(Span chunks) {
        Span& batch = m_frame.batch = chunks;
        const auto invoke = m_slot.ops->invoke;
        void* callable = m_slot.callable;
        const uint32_t count = m_own.shape.count;
        const uint32_t grain = m_own.shape.grain;
        const auto runChunks = [&] {
            for (uint32_t index = chunks.next; index != batch.end; ++index) {
                const ParallelForRange chunk = ChunkAt(index, count, grain);
                batch.next = index + 1;
                invoke(callable, &chunk);
                if (kYields && (m_context.runtime.lanes.NonEmpty() & kHighLanes) != 0 && batch.Size() != 0) {
                    YieldToUrgentWork(m_context, m_frame.traits);
                }
            }
        };
        m_context.frame = &m_frame;
        Guarded(runChunks, [&] { FailCurrentWork(m_context, Failure(std::current_exception())); });
        m_context.frame = m_frame.below;
        m_context.counts.Add(Count::Chunks, batch.next - chunks.next);
    }

    CHIKA_NOINLINE void RunWatchedChunk(uint32_t index) {
        const Entry loop = m_own.loop.load(kRelaxed);
        if (m_context.shuffler.IsOn()) {
            index = Shuffler::Permute(index, ChunkCount(m_own.shape.count, m_own.shape.grain), m_own.shape.shuffleKey);
        }
        if (m_context.IsCapturing()) Record(EventKind::Start, loop, m_slot.Name(), uint64_t{index} + 1);
        TellObserver(m_context, &JobObserver::OnJobBegin, m_slot);
        RunBatch<false>({index, index + 1});
        TellObserver(m_context, &JobObserver::OnJobEnd, m_slot);
        if (m_context.IsCapturing()) Record(EventKind::Complete, loop, m_slot.Name(), uint64_t{index} + 1);
    }

    [[nodiscard]] bool ShouldGiveUp() const {
        if (m_context.shuffler.IsOn() && m_context.shuffler.Below(2) == 0) return true;
        if (m_frame.traits.IsOrdinary()) return HasUrgentWork(m_context);
        if (m_frame.traits.Priority() == JobPriority::Low) {
            // With no workers the order must not depend on the clock.
            const Runtime& runtime = m_context.runtime;
            if (runtime.workerCount == 0 || Ticks() - m_startedAt > runtime.TicksIn(kLowLoopTurnNanoseconds))
                return true;
        }
        // The urgent work might be this loop's own entries.
        const bool isUrgent = (LaneFor(m_frame.traits) & m_context.highLanes) != 0;
        return isUrgent ? !m_context.thread->woken.IsEmpty() : HasUrgentWork(m_context);
    }

    // Looks only at the ranges that it knows, so the cost does not grow with the threads. Stealing finds the others.
    bool Refill(Entry entry) {
        if (entry == 0 || entry == m_frame.range) return false;
        ChunkRange& other = RangeOf(m_context.runtime, entry);
        // Both lines are about to be written: one if there is more to take, the other if not.
        platform::PrefetchForWrite(&other);
        platform::PrefetchForWrite(&m_slot.family);
        if (other.span.Load().Size() == 0) return false;
        if (!other.pins.TryJoin(Unpack(entry).generation)) return false;
        uint32_t left = 0;
        const Span half = other.span.SplitOff(left);
        m_own.span.Refill(half);
        if (other.pins.Leave()) LeaveFamily(m_context, m_slot, 1);
        Invite();
        return half.Size() != 0;
    }

    Context& m_context;
    Slot& m_slot;
    ChunkRange& m_own;
    LoopFrame m_frame;
    BatchSizer m_sizer;
    bool m_mayGiveUp;
    uint64_t m_startedAt = 0;
};

// Whether the loop's chunks may run, starting it if need be.
bool EnsureStarted(Context& context, Slot& slot, JobHandle loop) {
    if (context.runtime.phase.load(kRelaxed) == Phase::Cancelling) CancelJob(context, loop, false);
    StartState seen = slot.start.Load();
    if (seen.Is(loop.generation, StartState::kQueued) &&
        slot.start.Replace(seen, StartState::Started(loop.generation))) {
        CountClaim(context, seen.Number());
        const Traits traits = slot.GetTraits();
        if (IsObserved(context, traits)) NoteClaim(context, slot, traits, seen.Number(), Ticks());
        return true;
    }
    return seen.Is(loop.generation, StartState::kClaimed) && !seen.NeverRan();
}

// A new range of this thread's own, with half of the pinned one; 0 if that is empty.
Entry SplitIntoNewRange(Context& context, Slot& slot, Entry entry, Taking taking) {
    ChunkRange& victim = RangeOf(context.runtime, entry);
    const RangeArena::Item item = context.ranges.Take(context.runtime.ranges);
    if (item.record == nullptr) [[unlikely]] {
        // Left for a thread that has memory, or for this one once a loop of its own has ended.
        if (taking != Taking::InPlace) Push(context, entry, slot.GetTraits());
        return 0;
    }
    // The owner takes the range's line back for each chunk, so all that is needed of it is done at once.
    const JobHandle loop = Unpack(victim.loop.load(kRelaxed));
    const ChunkRange::Shape shape = victim.shape;
    uint32_t left = 0;
    const Span half = victim.span.SplitOff(left);
    if (half.Size() == 0) return 0;
    platform::PrefetchForRead(slot.callable);
    slot.family.Join();
    const Entry own = FillRange(item, loop, half, shape, false);
    slot.range.store(own, kRelease);  // pairs with Refill and EntryToHelp
    if (left != 0 && taking != Taking::InPlace) Push(context, entry, slot.GetTraits());
    return own;
}

}  // namespace

void ReturnBatches(Context& context) noexcept {
    for (Frame* frame = context.frame; frame->below != nullptr; frame = frame->below) {
        if (frame->traits.Kind() != JobKind::Loop) continue;
        auto& loop = static_cast<LoopFrame&>(*frame);
        if (loop.batch.Size() == 0) continue;
        // Only the owner moves the front, so it is still where the batch ends.
        RangeOf(context.runtime, loop.range).span.PutBack(loop.batch.Size());
        loop.batch.end = loop.batch.next;
        Push(context, loop.range, loop.traits);
    }
}

void YieldToUrgentWork(Context& context, Traits running) noexcept {
    if (running.Priority() == JobPriority::High || !MayYield(context)) return;
    for (uint32_t turns = 0; turns < FairTurns::kJobsBetween; ++turns) {
        const Entry entry = TakeHighPriorityEntry(context);
        if (entry == 0 && !context.thread->woken.Has(Waiter::Rank::Urgent)) return;
        YieldTo(context, entry);
    }
}

bool RunRange(Context& context, Entry entry, Taking taking) noexcept {
    ChunkRange& range = RangeOf(context.runtime, entry);
    platform::PrefetchForWrite(&range);
    if (!range.pins.TryJoin(Unpack(entry).generation)) return false;
    const JobHandle loop = Unpack(range.loop.load(kRelaxed));
    Slot& slot = context.runtime.slots[loop.index];

    Entry own = 0;
    // Whoever owns a range has started the loop, and this acquires what it saw.
    const bool orphaned = range.orphaned.load(kAcquire);
    if (!orphaned || EnsureStarted(context, slot, loop)) {
        // Pairs with the store of the owner that gave it up.
        const bool adopts = orphaned && range.orphaned.exchange(false, kAcqRel);
        own = adopts ? entry : SplitIntoNewRange(context, slot, entry, taking);
    }
    if (range.pins.Leave()) LeaveFamily(context, slot, 1);
    if (own == 0) return false;

    RangeRunner runner(context, slot, own, taking);
    if (own != entry || taking != Taking::InPlace) runner.Invite();
    runner.Run(entry);
    DropStaleEntries(context);
    return true;
}

JobHandle SubmitLoop(JobSystem& jobs, Prerequisites prerequisites, SmallJobFunction& function, Label label,
                     uint32_t count, uint32_t grain) {
    RuntimeHolder& holder = Access::HolderOf(jobs);
    const ScopedContext context(holder);
    if (!context) return holder.Refuse();
    Runtime& runtime = context->runtime;
    const RangeArena::Item item = context->ranges.Take(runtime.ranges);
    if (item.record == nullptr) return Refuse(*context);
    Slot* slot = Reserve(*context);
    if (slot == nullptr) return kRefused;
    if (const Slot* caller = context->frame->slot; caller != nullptr && label.traits.IsQuietChild()) {
        label.traits = label.traits.InheritingFrom(context->frame->traits);
        if (MakeChild(*context, *slot, runtime.slots.HandleOf(*caller), label) == nullptr) return kRefused;
    }
    if (grain == 0) grain = std::max(count / ((runtime.workerCount + 1) * kAutoChunksForEachThread), 1U);
    const auto key = static_cast<uint32_t>(context->shuffler.IsOn() ? context->shuffler.Below(UINT32_MAX) : 0);
    const NewJob loop = Fill(*context, *slot, function, label);
    const Entry entry = FillRange(item, loop.handle, {0, ChunkCount(count, grain)}, {count, grain, key}, true);
    slot->range.store(entry, kRelease);  // pairs with Queue and EntryToHelp
    return LaunchAfter(*context, loop, entry, prerequisites);
}

void FailForCount(Ending* ending) {
    Deliver({WaitResult::Failed, Failure(Failure::kUsage, kCountMessage)}, ending);
}

JobHandle RefuseForCount(bool throws) {
    if (throws) FailForCount(nullptr);
    platform::PrintLine(kCountMessage);
    return kRefused;
}

}  // namespace chika::jobs::detail
