#include "worker/push_entry.hpp"

#include <algorithm>
#include <array>

namespace chika::jobs::detail {

void PushShared(Context& context, Entry entry, Traits traits) {
    Runtime& runtime = context.GetRuntime();
    const SharedQueue queue = SharedQueueFor(traits);
    if (queue == kLowQueue) runtime.NoteLowJob();
    if (queue != kWorkerQueue && queue != kLowQueue) {
        runtime.Queues().Push(queue, {&entry, 1});
    } else if (!context.Deques().For(queue).Push(entry)) {
        SpillAndPush(context, queue, entry);
    }
    queue == kHighQueue ? NotifyOfNewWork(context) : NotifyOf(runtime, queue);
}

// Usually nobody is woken while another thread is searching. But a thread that has just been woken does wake others for
// the first few things that it spawns. The searchers were woken for other work, so without this a tree of forks would
// wake the pool only one or two threads at a time.
CHIKA_NOINLINE void WakeForNewWork(Context& context) {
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
