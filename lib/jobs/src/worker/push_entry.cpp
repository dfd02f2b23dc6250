#include "worker/push_entry.hpp"

#include "worker/learning.hpp"

#include <algorithm>
#include <array>

namespace chika::jobs::detail {

namespace {

// Returns false if the job's cost makes no difference to its queue.
bool TryPushByCost(Context& context, Entry entry, Traits traits, float nodePath) {
    const JobStore& store = context.Store();
    const Slot& slot = store.Slots()[store.JobOf(entry).index];
    const NameCost& cost = store.Costs()[slot.Name()];
    // A job that recurses runs depth first, or it would fill the pool.
    const Slot* caller = context.Calls().Top().Job();
    if (caller != nullptr && caller != &slot && traits.Kind() == JobKind::Plain && !traits.StartsDetached() &&
        profiler::detail::NameText(caller->Name()) == profiler::detail::NameText(slot.Name()))
        return false;
    // A long job that nobody waits for has the longest path of all, but must not go before the frame.
    if (cost.IsLong() && cost.UnawaitedRuns() >= (traits.StartsDetached() ? 1 : NameCost::kUnawaitedRunsToBelieve)) {
        LeaveToFreeWorkers(context, entry, traits);
        return true;
    }
    const float path = traits.RunsNodes() ? nodePath : store.Costs().IsWorthRanking(cost.Typical()) ? cost.Path() : 0;
    if (path == 0) return false;
    Runtime& runtime = context.GetRuntime();
    const bool isForWorkers = traits.Target() == JobTarget::WorkerOnly;
    runtime.Queues().PushRanked(isForWorkers ? kRankedWorkerQueue : kRankedQueue, entry, RankFor(path, Ticks()));
    isForWorkers ? NotifyOf(runtime, kWorkerQueue) : NotifyOfNewWork(context);
    return true;
}

void SendToAttachedThread(Runtime& runtime, Entry entry, Traits traits) {
    runtime.Queues().PushRanked(SharedQueueFor(traits), entry, ~(static_cast<uint64_t>(traits.Urgency()) << 62));
    if (HostThread* host = runtime.AttachedHost(traits.AttachedNumber())) host->Interrupt();
}

}  // namespace

void PushShared(Context& context, Entry entry, Traits traits, float nodePath) {
    KeepOwnCpu(context);
    Runtime& runtime = context.GetRuntime();
    if (traits.AttachedNumber() != 0) return SendToAttachedThread(runtime, entry, traits);
    const bool isBackground = traits.Target() == JobTarget::Background;
    if (isBackground && !traits.IsPromoted() && runtime.WorkerCount() != 0)
        return Answer(context, runtime.Background().Push(entry, traits.Priority()));
    const SharedQueue queue = SharedQueueFor(traits);
    const bool isNormal = queue == kOverflowQueue || queue == kWorkerQueue;
    if (isNormal && traits.IsPromoted() && (isBackground || traits.Priority() == JobPriority::Low))
        return LeaveToFreeWorkers(context, entry, traits);
    if (isNormal && (traits.IsMeasured() || nodePath != 0) && TryPushByCost(context, entry, traits, nodePath)) return;

    if (queue == kLowQueue) runtime.NoteLowJob();
    if (!isNormal && queue != kLowQueue) {
        runtime.Queues().Push(queue, {&entry, 1});
    } else if (!context.Deques().For(queue).Push(entry)) {
        SpillAndPush(context, queue, entry);
    }
    queue == kHighQueue || queue == kOverflowQueue ? NotifyOfNewWork(context) : NotifyOf(runtime, queue);
}

void PushBatcher::Flush() {
    const std::span<const Entry> batch = std::span(m_entries).last(std::exchange(m_count, 0));
    if (WorkDeque& deque = m_context.Deques().Ordinary(); !deque.PushBatch(batch)) {
        for (size_t index = batch.size(); index-- > 0;) {
            if (!deque.Push(batch[index])) SpillAndPush(m_context, kOverflowQueue, batch[index]);
        }
    }
    NotifyOfNewWork(m_context);
}

bool WakeFreeWorker(const Runtime& runtime) {
    const auto wakes = [&](const Context& worker) {
        return worker.Hints().UrgentParked() == 0 && runtime.GetSleepers().Wake(worker.Index());
    };
    return runtime.GetSleepers().AnyAsleep() && std::ranges::any_of(runtime.Workers(), wakes);
}

void LeaveToFreeWorkers(Context& context, Entry entry, Traits traits) {
    Runtime& runtime = context.GetRuntime();
    if (traits.Urgency() == JobPriority::High) {
        runtime.Queues().Push(kLeftHighQueue, {&entry, 1});
    } else {
        // Somebody is waiting for a job that was promoted, so it goes before all the others here.
        const float path = runtime.Costs()[runtime.Slots()[runtime.JobOf(entry).index].Name()].Path();
        runtime.Queues().PushRanked(kLeftQueue, entry, traits.IsPromoted() ? UINT64_MAX : RankFor(path, Ticks()));
    }
    if (WakeFreeWorker(runtime) || !runtime.GetSleepers().AnyAsleep()) return;
    // Any of the threads that are left may be the one whose wait needs it.
    for (uint32_t index = 0; index <= runtime.WorkerCount(); ++index) runtime.GetSleepers().Wake(index);
}

void Answer(Context& context, BackgroundQueue::Call call) {
    Runtime& runtime = context.GetRuntime();
    BackgroundQueue& queue = runtime.Background();
    if (call.wake != nullptr) call.wake->Interrupt();
    if (call.startsThread && !runtime.StartBackgroundThread()) {
        queue.NoteStart(false);
        Answer(context, queue.CallForRest());
    }
    while (const Entry entry = call.isStranded ? queue.TakeStranded() : 0) LeaveToFreeWorkers(context, entry, Traits());
}

// Usually nobody is woken while another thread is searching. But a thread that has just been woken does wake others for
// the first few things that it spawns. The searchers were woken for other work, so without this a tree of forks would
// wake the pool only one or two threads at a time.
CHIKA_NOINLINE void WakeForNewWork(Context& context) {
    KeepOwnCpu(context);
    Sleepers& sleepers = context.GetRuntime().GetSleepers();
    context.GetThief().TrySpendWakeUp() ? static_cast<void>(sleepers.WakeOne()) : sleepers.Notify();
}

void NotifyOf(Runtime& runtime, SharedQueue queue) {
    if ((queue & kMainQueues) != 0) {
        runtime.GetSleepers().Wake(0);
    } else if ((queue & (kOverflowQueue | kHighQueue)) != 0 || runtime.WorkerCount() == 0) {
        runtime.GetSleepers().Notify();
    } else if (queue != kLowQueue || runtime.GetLowTokens().AnyFree()) {
        runtime.GetSleepers().NotifyWorkers();
    }
}

void SpillAndPush(Context& context, SharedQueue queue, Entry entry) {
    Runtime& runtime = context.GetRuntime();
    WorkDeque& deque = context.Deques().For(queue);
    if (deque.TakesNothing()) return runtime.Queues().Push(queue, {&entry, 1});
    do {
        std::array<Entry, 256> oldest{};
        const auto end = oldest.begin() + deque.Steal(oldest);
        const auto live = std::remove_if(oldest.begin(), end, [&](Entry old) { return runtime.IsStale(old); });
        if (live != oldest.begin()) runtime.Queues().Push(queue, {oldest.begin(), live});
    } while (!deque.Push(entry));
}

}  // namespace chika::jobs::detail
