#include "core/loop_seam.hpp"

#include <chika/jobs/parallel_reduce.hpp>

#include "core/runtime_holder.hpp"
#include "core/submit.hpp"
#include "features/batch_sizer.hpp"

namespace chika::jobs::detail {
namespace {

// A Low loop goes back to the scheduling loop this often, in case other work has come.
constexpr uint64_t kLowLoopTurnNanoseconds = 100'000;

struct Span {
    uint32_t next;
    uint32_t end;

    static Span From(uint64_t bits) { return {static_cast<uint32_t>(bits), static_cast<uint32_t>(bits >> 32)}; }
    [[nodiscard]] uint64_t Bits() const { return uint64_t{end} << 32 | next; }
    [[nodiscard]] uint32_t Size() const { return end - next; }
};

// A vacant record becomes a range with one pin.
Entry FillRange(RangeArena::Item item, JobHandle loop, Span span, uint32_t count, uint32_t grain, bool orphaned) {
    ChunkRange& range = *item.record;
    range.count = count;
    range.grain = grain;
    range.loop.store(Pack(loop), kRelease);
    range.span.store(span.Bits(), kRelease);
    range.orphaned.store(orphaned, kRelease);
    const uint32_t generation = range.pins.Generation() + 1;
    range.pins.Reset(generation);
    return Pack({item.id | kRangeBit, generation});
}

// Takes the back half of a pinned range, and says how many chunks it left.
Span SplitOff(ChunkRange& range, uint32_t& left) {
    for (uint64_t bits = range.span.load(kRelaxed);;) {
        const Span span = Span::From(bits);
        left = span.Size() / 2;
        if (span.Size() == 0) return span;
        const uint32_t middle = span.next + left;
        if (range.span.compare_exchange_weak(bits, Span{span.next, middle}.Bits(), kRelaxed, kRelaxed)) {
            return {middle, span.end};
        }
    }
}

// Every frame of a loop is one of these.
struct LoopFrame : Frame {
    Entry range;
    Span batch{0, 0};  // taken from the front of the range, and not yet started
};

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
        bool keptRange = RunOwnChunks();
        while (keptRange && (Refill(victim) || Refill(m_slot.range.load(kAcquire)))) keptRange = RunOwnChunks();

        m_context.counts.Add(Count::Chunks, m_chunksRun);
        if (timed) NoteExecution(m_context, m_frame, Ticks() - m_startedAt);
        if (!keptRange) {
            // The owner's pin stays, for the next owner.
            m_own.orphaned.store(true, kRelease);
            Push(m_context, m_frame.range, m_frame.traits);
        } else if (m_own.pins.Leave()) {
            LeaveFamily(m_context, m_slot, 1);
        }
    }

private:
    [[nodiscard]] uint32_t Remaining() const { return Span::From(m_own.span.load(kRelaxed)).Size(); }

    // False if it stopped early to give the range up.
    bool RunOwnChunks() {
        for (uint64_t bits = m_own.span.load(kRelaxed); Span::From(bits).Size() != 0;) {
            const Span span = Span::From(bits);
            const bool abandoned = m_slot.family.AnyFailed();
            const bool recorded = m_context.IsCapturing();
            const Span rest{abandoned ? span.end : span.next + (recorded ? 1 : BatchSize(span.Size())), span.end};
            if (!m_own.span.compare_exchange_weak(bits, rest.Bits(), kRelaxed, kRelaxed)) continue;
            if (abandoned) break;
            if (recorded) RecordChunk(EventKind::Start, span.next);
            RunBatch({span.next, rest.next});
            if (recorded) RecordChunk(EventKind::Complete, span.next);
            if (m_mayGiveUp && ShouldGiveUp() && Remaining() != 0) return false;
            bits = m_own.span.load(kRelaxed);
        }
        return true;
    }

    // With no workers a batch is not timed, so it could keep urgent work waiting for long.
    CHIKA_INLINE uint32_t BatchSize(uint32_t remaining) {
        const Runtime& runtime = m_context.runtime;
        return runtime.workerCount == 0 && m_mayGiveUp ? 1 : m_sizer.Next(runtime, remaining);
    }

    // A chunk that parks shortens the batch.
    CHIKA_INLINE void RunBatch(Span chunks) {
        Span& batch = m_frame.batch = chunks;
        const auto invoke = m_slot.ops->invoke;
        void* callable = m_slot.callable;
        const uint32_t count = m_own.count;
        const uint32_t grain = m_own.grain;
        m_context.frame = &m_frame;
        try {
            for (uint32_t index = chunks.next; index != batch.end; ++index) {
                const ParallelForRange chunk = ChunkAt(index, count, grain);
                batch.next = index + 1;
                invoke(callable, &chunk);
            }
        } catch (...) {
            KeepCurrentException(m_context, m_slot);
            m_slot.family.Report(Outcome::Failed);
        }
        m_context.frame = m_frame.below;
        m_chunksRun += batch.next - chunks.next;
    }

    void RecordChunk(EventKind kind, uint32_t index) const {
        Record(kind, m_own.loop.load(kRelaxed), m_slot.Name(), uint64_t{index} + 1);
    }

    [[nodiscard]] bool ShouldGiveUp() const {
        if (m_frame.traits.IsOrdinary()) return HasUrgentWork(m_context);
        if (m_frame.traits.Priority() == JobPriority::Low) {
            // With no workers the order must not depend on the clock.
            const Runtime& runtime = m_context.runtime;
            if (runtime.workerCount == 0 || Ticks() - m_startedAt > runtime.TicksIn(kLowLoopTurnNanoseconds))
                return true;
        }
        // The urgent work might be this loop's own entries.
        const bool isUrgent = (LaneFor(m_frame.traits) & m_context.highLanes) != 0;
        return isUrgent ? !m_context.woken.IsEmpty() : HasUrgentWork(m_context);
    }

    // Looks only at the ranges that it knows, so the cost does not grow with the threads. Stealing finds the others.
    bool Refill(Entry entry) {
        if (entry == 0 || entry == m_frame.range) return false;
        ChunkRange& other = RangeOf(m_context.runtime, entry);
        // Both lines are about to be written: one if there is more to take, the other if not.
        platform::PrefetchForWrite(&other);
        platform::PrefetchForWrite(&m_slot.family);
        if (Span::From(other.span.load(kRelaxed)).Size() == 0) return false;
        if (!other.pins.TryJoin(Unpack(entry).generation)) return false;
        uint32_t left = 0;
        const Span half = SplitOff(other, left);
        m_own.span.store(half.Bits(), kRelease);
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
    uint64_t m_chunksRun = 0;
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
    // The owner takes the range's line back for each chunk, so all that is needed of it is done at once.
    const JobHandle loop = Unpack(victim.loop.load(kRelaxed));
    const uint32_t count = victim.count;
    const uint32_t grain = victim.grain;
    uint32_t left = 0;
    const Span half = SplitOff(victim, left);
    if (half.Size() == 0) return 0;
    platform::PrefetchForRead(slot.callable);
    slot.family.Join();
    const Entry own = FillRange(context.ranges.Take(context.runtime.ranges), loop, half, count, grain, false);
    slot.range.store(own, kRelease);
    if (left != 0 && taking != Taking::InPlace) Push(context, entry, slot.GetTraits());
    return own;
}

}  // namespace

void ReturnBatches(Context& context) noexcept {
    for (Frame* frame = context.frame; frame->slot != nullptr; frame = frame->below) {
        if (frame->traits.Kind() != JobKind::Loop) continue;
        auto& loop = static_cast<LoopFrame&>(*frame);
        if (loop.batch.Size() == 0) continue;
        // Only the owner moves the front, so it is still where the batch ends.
        RangeOf(context.runtime, loop.range).span.fetch_sub(loop.batch.Size(), kRelaxed);
        loop.batch.end = loop.batch.next;
        Push(context, loop.range, loop.traits);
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
    const RangeArena::Item item = context->ranges.Take(context->runtime.ranges);
    Slot* slot = Reserve(*context);
    if (slot == nullptr) return kRefused;
    const NewJob loop = Fill(*context, *slot, function, label);
    const Entry entry = FillRange(item, loop.handle, {0, ChunkCount(count, grain)}, count, grain, true);
    slot->range.store(entry, kRelease);
    return LaunchAfter(*context, loop, entry, prerequisites);
}

}  // namespace chika::jobs::detail
