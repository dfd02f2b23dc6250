#include "worker/late_work.hpp"

#include "worker/long_jobs.hpp"
#include "worker/push_entry.hpp"
#include "worker/take_entry.hpp"

#include <algorithm>
#include <array>

namespace chika::jobs::detail {
namespace {

// A wait may need a job in ways that cannot be seen, as through a counter. So a thread holds back only for so long. If
// no worker is free, that is until its parked jobs are plainly no part of a frame. If one is free but never gets to the
// job, the program has blocked it outside the library, and this is the last resort against a hang.
constexpr uint64_t kPatienceWithNoFreeWorkerNanoseconds = 50'000'000;
constexpr uint64_t kLastResortNanoseconds = 1'000'000'000;

// A long Low job waits for the end of a frame for at most this long, which is a frame at 50 Hz.
constexpr uint64_t kLongestFrameNanoseconds = 20'000'000;

// How many entries of each queue a search for needed ones looks at.
constexpr size_t kMostEntriesSearched = 256;

bool HasLowJobs(const Runtime& runtime) {
    if (!runtime.HasHadLowJobs()) return false;
    const auto hasSome = [](const Context& each) { return !each.Deques().Low().IsEmpty(); };
    return (runtime.Queues().NonEmpty() & kLowQueue) != 0 || std::ranges::any_of(runtime.ContextsInUse(), hasSome);
}

bool HasLeftJobs(const Runtime& runtime) {
    return (runtime.Queues().NonEmpty() & kLeftQueues) != 0;
}

bool WorkerMustHoldBack(Context& context) {
    const Runtime& runtime = context.GetRuntime();
    if (IsFreeForLongJobs(context)) return false;
    if (CountIdleFreeWorkers(context) != 0) return true;
    const bool isAnyFree = std::ranges::any_of(runtime.Workers(), IsFreeForLongJobs);
    if (isAnyFree && !context.GetDeadlines().IsEmpty()) return true;
    // If nothing else is running or about to, only this work can end the parked waits.
    if (!OthersAreAtWork(context) && (runtime.Queues().NonEmpty() & kMainQueues) == 0) return false;
    return context.ParkedJobsTimer().TicksSpent() <
           runtime.TicksIn(isAnyFree ? kLastResortNanoseconds : kPatienceWithNoFreeWorkerNanoseconds);
}

// A worker is often idle for a moment in the middle of a frame. If it started a long Low job then, the rest of the
// frame would have one thread less. A worker that is already running Low jobs goes on with them.
bool LowJobsMustWaitForFrame(Context& context) {
    const Runtime& runtime = context.GetRuntime();
    if (context.LowToken() || !runtime.Costs().AreLowJobsLong() || !IsInFrame(context)) return false;
    return context.LowJobsTimer().TicksSpent() < runtime.TicksIn(kLongestFrameNanoseconds);
}

bool IsMainThreadsLastResort(Context& context) {
    const Runtime& runtime = context.GetRuntime();
    if (!context.GetDeadlines().IsEmpty() ||
        context.ParkedJobsTimer().TicksSpent() < runtime.TicksIn(kLastResortNanoseconds))
        return false;
    NeedSearch search(context, {.threadIndex = 0});
    return CountIdleFreeWorkers(context) == 0 && AnyCounterIsOpen(runtime, &search);
}

}  // namespace

bool HasLateWork(const Runtime& runtime) {
    return HasLeftJobs(runtime) || HasLowJobs(runtime);
}

bool IsLateWorkOnOffer(const Runtime& runtime) {
    return HasLeftJobs(runtime) || (runtime.GetLowTokens().AnyFree() && HasLowJobs(runtime));
}

Entry TakeLateEntry(Context& context, const Context** victim) {
    Runtime& runtime = context.GetRuntime();
    SharedQueues& queues = runtime.Queues();
    if (context.GetRole() == Role::Main)
        return queues.Pop(kMainLowQueue | (runtime.WorkerCount() == 0 ? kLowQueue : 0U));
    if (HasLeftJobs(runtime) && !WorkerMustHoldBack(context)) {
        Entry entry = queues.Pop(kLeftHighQueue);
        if (entry == 0) entry = queues.Pop(kLeftQueue);
        if (entry != 0) ReturnLowToken(context);
        if (entry != 0) return entry;
    }
    Context* owner = context.LowToken() || runtime.GetLowTokens().AnyFree() ? FindLowJobs(context) : nullptr;
    const bool mayStart = owner != nullptr && !WorkerMustHoldBack(context) && !LowJobsMustWaitForFrame(context) &&
                          runtime.GetLowTokens().TryTake(context.LowToken());
    if (mayStart) context.LowJobsTimer().Reset();
    const Entry entry = mayStart ? TakeLowEntryFrom(context, *owner) : 0;
    if (entry == 0) ReturnLowToken(context);
    if (entry != 0 && victim != nullptr) *victim = owner;
    return entry;
}

Entry FindNeededLateEntry(Context& context) {
    Runtime& runtime = context.GetRuntime();
    // The main thread helps with no Low job that has not been promoted.
    const bool takesLow = context.GetRole() == Role::Worker && !IsFreeForLongJobs(context) &&
                          runtime.GetLowTokens().AnyFree() && HasLowJobs(runtime);
    if (!MustStayResponsive(context) || (!takesLow && !HasLeftJobs(runtime))) return 0;
    const bool takesAny = context.GetRole() == Role::Main && IsMainThreadsLastResort(context);
    LongJobJudge judge(context, CountIdleFreeWorkers(context) != 0);
    std::array<Entry, 2 * kMostEntriesSearched> seen;
    size_t count = 0;
    const auto keep = [&](Entry entry) { seen[count++] = entry; };
    const auto findInSeen = [&]() -> Entry {
        context.Counts().Add(Count::EntriesLookedAt, count);
        while (count != 0) {
            const Entry entry = seen[--count];
            if (runtime.IsStale(entry)) continue;
            const JobHandle job = runtime.JobOf(entry);
            if (context.MayRunAwaited(runtime.Slots()[job.index].GetTraits()) && (takesAny || judge.MayStart(job)))
                return entry;
        }
        return 0;
    };
    runtime.Queues().Peek(kLeftQueues, kMostEntriesSearched, keep);
    Entry entry = findInSeen();
    if (entry != 0 || !takesLow) return entry;
    runtime.Queues().Peek(kLowQueue, kMostEntriesSearched, keep);
    for (const Context& other : runtime.ContextsInUse()) {
        other.Deques().Low().Peek(kMostEntriesSearched, keep);
        if (entry = findInSeen(); entry != 0) break;
    }
    return entry != 0 && runtime.GetLowTokens().TryTake(context.LowToken()) ? entry : 0;
}

LateWork LookForLateWork(Context& context) {
    Runtime& runtime = context.GetRuntime();
    if (context.GetRole() == Role::Main) {
        if ((runtime.Queues().NonEmpty() & kMainLowQueue) != 0 || (runtime.WorkerCount() == 0 && HasLowJobs(runtime)))
            return LateWork::Available;
        return HasLeftJobs(runtime) && MustStayResponsive(context) ? LateWork::HeldBack : LateWork::None;
    }
    if (!IsLateWorkOnOffer(runtime)) {
        context.LowJobsTimer().Reset();
        return LateWork::None;
    }
    if (!HasLeftJobs(runtime) && LowJobsMustWaitForFrame(context)) return LateWork::HeldBack;
    if (!WorkerMustHoldBack(context)) return LateWork::Available;
    WakeFreeWorker(runtime);
    return LateWork::HeldBack;
}

void ReturnLowTokenNow(Context& context) {
    Runtime& runtime = context.GetRuntime();
    runtime.GetLowTokens().Return(context.LowToken());
    if (runtime.GetSleepers().AnyAsleep() && HasLowJobs(runtime)) runtime.GetSleepers().NotifyWorkers();
}

}  // namespace chika::jobs::detail
