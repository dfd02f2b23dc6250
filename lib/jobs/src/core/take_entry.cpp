#include "core/take_entry.hpp"

#include "core/push_entry.hpp"
#include "core/taken_parts.hpp"

#include <algorithm>
#include <array>

namespace chika::jobs::detail {
namespace {

constexpr uint32_t kStealBatch = 128;
constexpr uint32_t kVictimsPerLook = 16;
// A fork-join tree's oldest entry is a whole subtree, and starting one too often would fill the pool.
constexpr uint32_t kFairTurnsPerBusyDeque = 4;
constexpr uint32_t kLowJobsBetweenFairTurns = 16;

Entry StealOne(WorkDeque& deque) {
    Entry entry = 0;
    deque.Steal({&entry, 1});
    return entry;
}

uint32_t StealBatch(Context& context, WorkDeque& deque, std::span<Entry> batch) {
    if (context.runtime.workerCount <= 1) return deque.Steal(batch);
    if (context.crowds.Avoids(&deque)) return 0;
    bool gaveUp = false;
    const uint32_t count = deque.Steal(batch, &gaveUp);
    if (gaveUp) context.crowds.NoteCollision(&deque);
    if (count != 0) context.crowds.NoteSteal(&deque);
    return count;
}

Context& NextOf(std::span<Context> contexts, uint32_t& position) {
    if (position >= contexts.size()) position = 0;
    return contexts[position++];
}

// Keeps the rest of a batch in this thread's deque for that lane, and returns the oldest.
Entry Keep(Context& context, Lane lane, std::span<Entry> batch) {
    Runtime& runtime = context.runtime;
    for (const Entry entry : batch.first(std::min<size_t>(batch.size(), kPrefetchedJobs + 2)))
        PrefetchJob(runtime, entry);
    if (batch.size() > 1) {
        const std::span<Entry> rest = batch.subspan(1);
        if (lane == kLowLane) std::ranges::reverse(rest);
        if (!DequeFor(context, lane).PushBatch(rest)) runtime.lanes.Push(lane, rest);
        NotifyOf(runtime, lane);
    }
    return batch.empty() ? 0 : batch[0];
}

// Nobody pops an outside context's deque, or the main thread's while it is elsewhere. A deque of WorkerOnly jobs is
// popped only when its owner has no others.
Entry TakeUnattendedEntry(Context& context, uint32_t source) {
    Runtime& runtime = context.runtime;
    if (source == 0) return runtime.lanes.Pop(context.normalLanes);
    if (source == 1) return runtime.Main().idle.load(kRelaxed) ? StealOne(runtime.Main().deque) : 0;
    if (source > 2) return StealOne(runtime.contexts[runtime.workerCount + source - 2].deque);
    const auto victims = runtime.ContextsInUse();
    Entry entry = 0;
    for (size_t visits = context.role == Role::Worker ? victims.size() : 0; entry == 0 && visits > 0; --visits) {
        entry = StealOne(NextOf(victims, context.nextWorkerVictim).workerDeque);
    }
    return entry;
}

}  // namespace

Entry TakeHighPriorityEntry(Context& context) {
    return context.runtime.lanes.Pop(context.highLanes & (kHighLanes | kMainHighLane));
}

Entry TakeHighEntry(Context& context) {
    const Entry entry = TakeHighPriorityEntry(context);
    // Main-thread jobs come before others of their priority, since only this thread can run them, but take turns.
    if (entry != 0 || context.role != Role::Main || !context.turns.TryCountJob()) return entry;
    return context.runtime.lanes.Pop(kMainLane);
}

Entry TakeNeglectedEntry(Context& context) {
    Runtime& runtime = context.runtime;
    const uint32_t turn = context.turns.Begin();
    Entry entry = 0;
    if (turn % kFairTurnsPerBusyDeque == kFairTurnsPerBusyDeque - 1) {
        const uint32_t round = turn / kFairTurnsPerBusyDeque;
        entry = StealOne((round % 2 == 0 ? context : runtime.contexts[round / 2 % (1 + runtime.workerCount)]).deque);
    }
    const uint32_t sources = 3 + runtime.outsideInUse.load(kRelaxed);
    for (uint32_t tried = 0; entry == 0 && tried < sources; ++tried) {
        entry = TakeUnattendedEntry(context, context.turns.NextUnattendedSource() % sources);
    }
    return entry;
}

Entry TakeSharedEntry(Context& context) {
    Lanes& shared = context.runtime.lanes;
    const uint32_t lanes = shared.NonEmpty() & context.normalLanes;
    const Lane lane = lanes == kWorkerLane ? kWorkerLane : kOverflowLane;
    if (lanes != lane || DequeFor(context, lane).TakesNothing()) return shared.Pop(context.normalLanes);
    std::array<Entry, kStealBatch> batch;
    return Keep(context, lane, std::span(batch).first(shared.PopBatch(lane, batch)));
}

Entry StealEntry(Context& context, const Context** victim) {
    const auto victims = context.runtime.ContextsInUse();
    std::array<Entry, kStealBatch> batch;
    for (size_t visits = std::min<size_t>(victims.size(), kVictimsPerLook); visits > 0; --visits) {
        // Moving on after a success too keeps one busy producer from starving the others.
        Context& other = NextOf(victims, context.nextVictim);
        if (&other == &context) continue;
        Lane lane = kOverflowLane;
        uint32_t count = StealBatch(context, other.deque, batch);
        if (count == 0) {
            batch[0] = StealOfferedPart(context, other);
            count = batch[0] != 0 ? 1 : 0;
        }
        if (count == 0 && context.role == Role::Worker) {
            lane = kWorkerLane;
            count = StealBatch(context, other.workerDeque, batch);
        }
        if (count == 0) continue;
        if (victim != nullptr) *victim = &other;
        context.turns.Restart();
        context.pacer.BeginBatch(context.counts.Get(Count::Completed), count == kStealBatch);
        return Keep(context, lane, std::span(batch).first(count));
    }
    return 0;
}

Context* FindLowJobs(Context& context) {
    const Runtime& runtime = context.runtime;
    if (!runtime.hasHadLowJobs.load(kRelaxed)) return nullptr;
    const bool hasOwn = !context.lowDeque.IsEmpty() || (runtime.lanes.NonEmpty() & kLowLane) != 0;
    if (hasOwn && ++context.lowJobsTaken % kLowJobsBetweenFairTurns != 0) return &context;
    const auto victims = runtime.ContextsInUse();
    // One that gave up its token too soon would wake another worker for nothing.
    const size_t mostVisits = hasOwn || context.lowToken ? SIZE_MAX : kVictimsPerLook;
    for (size_t visits = std::min(victims.size(), mostVisits); visits > 0; --visits) {
        Context& other = NextOf(victims, context.nextLowVictim);
        if (!context.crowds.Avoids(&other.lowDeque) && !other.lowDeque.IsEmpty()) return &other;
    }
    return hasOwn ? &context : nullptr;
}

Entry TakeLowEntryFrom(Context& context, Context& owner) {
    Runtime& runtime = context.runtime;
    if (context.lowDeque.TakesNothing()) return runtime.lanes.Pop(kLowLane);
    // A look has not been all the way round, and these wait until there is nothing else.
    if (runtime.ContextsInUse().size() > kVictimsPerLook && AnyWorkIsVisible(context)) return 0;
    const bool hasOwn = !context.lowDeque.IsEmpty();
    // No more than spares the owner a visit from every worker for every job, so that they start roughly in order.
    std::array<Entry, kStealBatch> room;
    const auto batch = std::span(room).first(hasOwn ? 1 : std::clamp(runtime.workerCount / 2, 1U, kStealBatch));
    uint32_t count = 0;
    const bool isLanesTurn = context.lowJobsTaken % kLowJobsBetweenFairTurns == kLowJobsBetweenFairTurns / 2;
    if (&owner == &context && (!hasOwn || isLanesTurn)) count = runtime.lanes.PopBatch(kLowLane, batch);
    if (count == 0) count = StealBatch(context, owner.lowDeque, batch);
    return Keep(context, kLowLane, batch.first(count));
}

bool AnyWorkIsVisible(const Context& context) {
    const Runtime& runtime = context.runtime;
    if ((runtime.lanes.NonEmpty() & (context.highLanes | context.normalLanes)) != 0) return true;
    return std::ranges::any_of(runtime.ContextsInUse(), [&](const Context& other) {
        return !other.deque.IsEmpty() || other.offers.Size() != 0 ||
               (context.role == Role::Worker && !other.workerDeque.IsEmpty());
    });
}

}  // namespace chika::jobs::detail
