#include "worker/take_entry.hpp"

#include "worker/long_jobs.hpp"
#include "worker/part_jobs.hpp"
#include "worker/push_entry.hpp"

#include <algorithm>
#include <array>

namespace chika::jobs::detail {
namespace {

constexpr uint32_t kStealBatch = 128;
constexpr uint32_t kVictimsPerLook = 16;
// A fork-join tree's oldest entry is a whole subtree, and starting one too often would fill the pool.
constexpr uint32_t kFairTurnsPerBusyDeque = 4;

bool WantsOffersOf(const Context& context, const Context& other) {
    return other.Offers().AnyOpen() && !(other.Offers().AreLeftToWorkers() && MustStayResponsive(context));
}

Entry StealOne(WorkDeque& deque) {
    Entry entry = 0;
    deque.Steal({&entry, 1});
    return entry;
}

uint32_t StealBatch(Context& context, WorkDeque& deque, std::span<Entry> batch) {
    if (context.GetRuntime().WorkerCount() <= 1) return deque.Steal(batch);
    if (context.GetThief().Crowds().Avoids(&deque)) return 0;
    bool gaveUp = false;
    const uint32_t count = deque.Steal(batch, &gaveUp);
    if (gaveUp) context.GetThief().Crowds().NoteCollision(&deque);
    if (count != 0) context.GetThief().Crowds().NoteSteal(&deque);
    return count;
}

// Keeps the rest of a batch in this thread's deque for that queue, and returns the oldest.
Entry Keep(Context& context, SharedQueue queue, std::span<Entry> batch) {
    Runtime& runtime = context.GetRuntime();
    for (const Entry entry : batch.first(std::min<size_t>(batch.size(), kPrefetchedJobs + 2)))
        PrefetchJob(runtime, entry);
    if (batch.size() > 1) {
        const std::span<Entry> rest = batch.subspan(1);
        if (queue == kLowQueue) std::ranges::reverse(rest);
        if (!context.Deques().For(queue).PushBatch(rest)) runtime.Queues().Push(queue, rest);
        NotifyOf(runtime, queue);
    }
    return batch.empty() ? 0 : batch[0];
}

// Nobody pops an outside context's deque, or the main thread's while it is elsewhere. A deque of WorkerOnly jobs is
// popped only when its owner has no others.
Entry TakeUnattendedEntry(Context& context, uint32_t source) {
    Runtime& runtime = context.GetRuntime();
    if (source == 0) {
        // This comes round after every few hundred jobs, and a long job would disturb a frame, so its turn is rarer.
        const bool isLeftJobsTurn =
            context.GetRole() == Role::Worker && IsFreeForLongJobs(context) && context.Turns().IsRareTurn();
        Entry entry = isLeftJobsTurn ? runtime.Queues().Pop(kLeftQueue) : 0;
        if (entry == 0) entry = runtime.Queues().Pop(context.NormalQueues() & ~kRankedQueues);
        return entry != 0 ? entry : runtime.Queues().Pop(context.NormalQueues() & kRankedQueues);
    }
    if (source == 1) return runtime.Main().IsIdle() ? StealOne(runtime.Main().Deques().Ordinary()) : 0;
    if (source > 2) return StealOne(runtime.ContextAt(runtime.WorkerCount() + source - 2).Deques().Ordinary());
    const auto victims = runtime.ContextsInUse();
    Entry entry = 0;
    for (size_t visits = context.GetRole() == Role::Worker ? victims.size() : 0; entry == 0 && visits > 0; --visits) {
        entry = StealOne(context.GetThief().NextVictim(victims, kWorkerQueue).Deques().WorkerOnly());
    }
    return entry;
}

}  // namespace

Entry TakeHighPriorityEntry(Context& context) {
    return context.GetRuntime().Queues().Pop(context.UrgentQueues() & (kHighQueues | kMainHighQueue | kLeftHighQueue));
}

Entry TakeHighEntry(Context& context) {
    const Entry entry = TakeHighPriorityEntry(context);
    // Main-thread jobs come before others of their priority, since only this thread can run them, but take turns.
    if (entry != 0 || context.GetRole() != Role::Main || !context.Turns().TryCountJob()) return entry;
    return context.GetRuntime().Queues().Pop(kMainQueue);
}

Entry TakeNeglectedEntry(Context& context) {
    Runtime& runtime = context.GetRuntime();
    const uint32_t turn = context.Turns().Begin();
    Entry entry = 0;
    if (turn % kFairTurnsPerBusyDeque == kFairTurnsPerBusyDeque - 1) {
        const uint32_t round = turn / kFairTurnsPerBusyDeque;
        entry = StealOne((round % 2 == 0 ? context : runtime.ContextAt(round / 2 % (1 + runtime.WorkerCount())))
                             .Deques()
                             .Ordinary());
    }
    const uint32_t sources = 3 + static_cast<uint32_t>(runtime.ExtraContexts().size());
    for (uint32_t tried = 0; entry == 0 && tried < sources; ++tried) {
        entry = TakeUnattendedEntry(context, context.Turns().NextUnattendedSource() % sources);
    }
    return entry;
}

Entry TakeSharedEntry(Context& context) {
    SharedQueues& shared = context.GetRuntime().Queues();
    if (const Entry ranked = shared.Pop(context.NormalQueues() & kRankedQueues)) return ranked;
    const uint32_t unranked = context.NormalQueues() & ~kRankedQueues;
    const uint32_t queues = shared.NonEmpty() & unranked;
    const SharedQueue queue = queues == kWorkerQueue ? kWorkerQueue : kOverflowQueue;
    if (queues != queue || context.Deques().For(queue).TakesNothing()) return shared.Pop(unranked);
    std::array<Entry, kStealBatch> batch;
    return Keep(context, queue, std::span(batch).first(shared.PopBatch(queue, batch)));
}

Entry StealEntry(Context& context, const Context** victim) {
    const auto victims = context.GetRuntime().ContextsInUse();
    std::array<Entry, kStealBatch> batch;
    for (size_t visits = std::min<size_t>(victims.size(), kVictimsPerLook); visits > 0; --visits) {
        // Moving on after a success too keeps one busy producer from starving the others.
        Context& other = context.GetThief().NextVictim(victims, kOverflowQueue);
        if (&other == &context) continue;
        SharedQueue queue = kOverflowQueue;
        uint32_t count = StealBatch(context, other.Deques().Ordinary(), batch);
        if (count == 0 && WantsOffersOf(context, other)) {
            batch[0] = StealOfferedPart(context, other);
            count = batch[0] != 0 ? 1 : 0;
        }
        if (count == 0 && context.GetRole() == Role::Worker) {
            queue = kWorkerQueue;
            count = StealBatch(context, other.Deques().WorkerOnly(), batch);
        }
        if (count == 0) continue;
        if (victim != nullptr) *victim = &other;
        context.Turns().Restart();
        context.GetThief().Pacer().BeginBatch(context.Counts().Get(Count::Completed), count == kStealBatch);
        return Keep(context, queue, std::span(batch).first(count));
    }
    return 0;
}

Context* FindLowJobs(Context& context) {
    const Runtime& runtime = context.GetRuntime();
    if (!runtime.HasHadLowJobs()) return nullptr;
    const bool hasOwn = !context.Deques().Low().IsEmpty() || (runtime.Queues().NonEmpty() & kLowQueue) != 0;
    if (hasOwn && !context.GetThief().CountLowJob()) return &context;
    const auto victims = runtime.ContextsInUse();
    // A worker with a token looks everywhere. If it returned the token too soon, that would wake another for nothing.
    const size_t mostVisits = hasOwn || context.LowToken() ? SIZE_MAX : kVictimsPerLook;
    for (size_t visits = std::min(victims.size(), mostVisits); visits > 0; --visits) {
        Context& other = context.GetThief().NextVictim(victims, kLowQueue);
        if (!context.GetThief().Crowds().Avoids(&other.Deques().Low()) && !other.Deques().Low().IsEmpty())
            return &other;
    }
    return hasOwn ? &context : nullptr;
}

Entry TakeLowEntryFrom(Context& context, Context& owner) {
    Runtime& runtime = context.GetRuntime();
    if (context.Deques().Low().TakesNothing()) return runtime.Queues().Pop(kLowQueue);
    // Low jobs are taken last, so first finish checking the other workers' deques.
    if (runtime.ContextsInUse().size() > kVictimsPerLook && AnyWorkIsVisible(context)) return 0;
    const bool hasOwn = !context.Deques().Low().IsEmpty();
    // The batch is small, so that Low jobs start roughly in order. It is just large enough that not every worker has to
    // come to the owner for every job.
    std::array<Entry, kStealBatch> room;
    const auto batch = std::span(room).first(hasOwn ? 1 : std::clamp(runtime.WorkerCount() / 2, 1U, kStealBatch));
    uint32_t count = 0;
    if (&owner == &context && (!hasOwn || context.GetThief().IsSharedLowQueuesTurn()))
        count = runtime.Queues().PopBatch(kLowQueue, batch);
    if (count == 0) count = StealBatch(context, owner.Deques().Low(), batch);
    return Keep(context, kLowQueue, batch.first(count));
}

bool AnyWorkIsVisible(const Context& context) {
    const Runtime& runtime = context.GetRuntime();
    if ((runtime.Queues().NonEmpty() & (context.UrgentQueues() | context.NormalQueues())) != 0) return true;
    return std::ranges::any_of(runtime.ContextsInUse(), [&](const Context& other) {
        return !other.Deques().Ordinary().IsEmpty() || (WantsOffersOf(context, other) && other.Offers().Size() != 0) ||
               (context.GetRole() == Role::Worker && !other.Deques().WorkerOnly().IsEmpty());
    });
}

}  // namespace chika::jobs::detail
