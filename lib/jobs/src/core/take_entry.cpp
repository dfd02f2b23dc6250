#include "core/take_entry.hpp"

#include "core/push_entry.hpp"
#include "core/taken_parts.hpp"

#include <algorithm>
#include <array>

namespace chika::jobs::detail {
namespace {

constexpr uint32_t kStealBatch = 128;
constexpr uint32_t kVictimsPerRound = 16;
// A fork-join tree's oldest entry is a whole subtree, and starting one too often would fill the pool.
constexpr uint32_t kFairTurnsPerBusyDeque = 4;

Entry StealOne(Context& victim) {
    Entry entry = 0;
    victim.deque.Steal({&entry, 1});
    return entry;
}

// Keeps the rest of a batch in this thread's deque, and returns the oldest.
Entry Keep(Context& context, std::span<const Entry> batch) {
    Runtime& runtime = context.runtime;
    for (const Entry entry : batch.first(std::min<size_t>(batch.size(), kPrefetchedJobs + 2)))
        PrefetchJob(runtime, entry);
    if (batch.size() > 1) {
        if (!context.deque.PushBatch(batch.subspan(1))) runtime.lanes.Push(kOverflowLane, batch.subspan(1));
        runtime.sleepers.Notify();
    }
    return batch.empty() ? 0 : batch[0];
}

// Nobody pops an outside context's deque, or the main thread's while it is elsewhere.
Entry TakeUnattendedEntry(Context& context, uint32_t turn) {
    Runtime& runtime = context.runtime;
    const uint32_t source = turn % (2 + runtime.outsideInUse.load(kRelaxed));
    if (source == 0) return runtime.lanes.Pop(context.normalLanes);
    if (source == 1) return runtime.Main().idle.load(kRelaxed) ? StealOne(runtime.Main()) : 0;
    return StealOne(runtime.contexts[runtime.workerCount + source - 1]);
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
        entry = StealOne(round % 2 == 0 ? context : runtime.contexts[round / 2 % (1 + runtime.workerCount)]);
    }
    const uint32_t sources = 2 + runtime.outsideInUse.load(kRelaxed);
    for (uint32_t tried = 0; entry == 0 && tried < sources; ++tried) {
        entry = TakeUnattendedEntry(context, context.turns.NextUnattendedSource());
    }
    return entry;
}

Entry TakeSharedEntry(Context& context) {
    Lanes& shared = context.runtime.lanes;
    if ((shared.NonEmpty() & context.normalLanes) != kOverflowLane || context.shuffler.IsOn())
        return shared.Pop(context.normalLanes);
    std::array<Entry, kStealBatch> batch;
    return Keep(context, std::span(batch).first(shared.PopOverflow(batch)));
}

Entry StealEntry(Context& context, const Context** victim) {
    const auto victims = context.runtime.ContextsInUse();
    std::array<Entry, kStealBatch> batch;
    for (size_t visits = std::min<size_t>(victims.size(), kVictimsPerRound); visits > 0; --visits) {
        // Moving on after a success too keeps one busy producer from starving the others.
        if (context.nextVictim >= victims.size()) context.nextVictim = 0;
        Context& other = victims[context.nextVictim++];
        if (&other == &context) continue;
        uint32_t count = other.deque.Steal(batch);
        if (count == 0 && (batch[0] = StealOfferedPart(context, other)) != 0) count = 1;
        if (count == 0) continue;
        if (victim != nullptr) *victim = &other;
        context.turns.Restart();
        context.pacer.BeginBatch(context.counts.Get(Count::Completed), count == kStealBatch);
        return Keep(context, std::span(batch).first(count));
    }
    return 0;
}

bool AnyWorkIsVisible(const Context& context) {
    const Runtime& runtime = context.runtime;
    if ((runtime.lanes.NonEmpty() & (context.highLanes | context.normalLanes)) != 0) return true;
    return std::ranges::any_of(runtime.ContextsInUse(),
                               [](const auto& other) { return !other.deque.IsEmpty() || other.offers.Size() != 0; });
}

}  // namespace chika::jobs::detail
