#include "core/pump.hpp"

#include "core/execute.hpp"
#include "core/low_priority.hpp"
#include "core/parking.hpp"
#include "core/take_entry.hpp"

#include <vector>

namespace chika::jobs::detail {

struct Pump {
    size_t limit;
    JobHandle until{};
    Stack* caller = nullptr;
    uint32_t epoch = 0;
    size_t ran = 0;
    size_t freeResumes = 0;  // of stacks that parked during this pump
    // Scheduled during this pump. They wait for the next, or a job that reschedules itself would never let it end.
    std::vector<Entry> later{};
};

namespace {

bool IsDuring(const Pump& pump, uint32_t epoch) {
    return static_cast<int32_t>(epoch - pump.epoch) >= 0;
}

// Stacks that keep waking each other would otherwise never let the pump end.
bool HasFreeResume(const Pump& pump) {
    constexpr size_t kResumesForEachJob = 1024;
    return pump.freeResumes < kResumesForEachJob * pump.ran;
}

Entry TakeEntryToPump(Context& context, const Pump& pump) {
    Runtime& runtime = context.runtime;
    if (pump.until.IsValid() && !runtime.slots[pump.until.index].end.Load().IsUnfinished(pump.until.generation)) {
        return 0;
    }
    Entry entry = runtime.lanes.Pop(kMainHighLane);
    if (entry == 0 && runtime.workerCount == 0 && !pump.until.IsValid()) {
        entry = TakeNearbyEntry(context);
        if (entry == 0) entry = StealEntry(context);
    }
    if (entry == 0) entry = runtime.lanes.Pop(kMainLane);
    if (entry == 0) entry = pump.until.IsValid() ? runtime.lanes.Pop(kMainLowLane) : TakeLowEntry(context);
    return entry;
}

void PutBack(Context& context, const std::vector<Entry>& entries) {
    Runtime& runtime = context.runtime;
    for (size_t i = entries.size(); i-- > 0;) {
        const Traits traits = runtime.slots[JobOf(runtime, entries[i]).index].GetTraits();
        if (IsStale(runtime, entries[i])) continue;
        if (traits.IsOrdinary()) {
            Push(context, entries[i], traits);
        } else {
            runtime.lanes.Unpop(LaneFor(traits), entries[i]);
        }
    }
}

size_t RunPump(Context& context, Pump pump) {
    if (context.isolation != nullptr) return 0;
    pump.caller = context.stack;
    pump.epoch = context.runtime.pumpEpoch.fetch_add(1, kRelaxed) + 1;
    Pump* outer = std::exchange(context.pump, &pump);
    const bool wasIdle = context.idle.load(kRelaxed);
    context.idle.store(false, kRelaxed);
    ServeOnSpareStack(context);
    context.pump = outer;
    PutBack(context, pump.later);
    context.idle.store(wasIdle, kRelaxed);
    return pump.ran;
}

}  // namespace

void RequeueDeferredJobs(Context& context) {
    if (context.pump != nullptr) PutBack(context, std::exchange(context.pump->later, {}));
}

size_t PumpJobs(Context& context, size_t maximumJobs) noexcept {
    RequeueDeferredJobs(context);
    if (context.runtime.workerCount != 0 && !HasMainThreadWork(context)) return 0;
    return RunPump(context, {maximumJobs});
}

void PumpBeforeWaiting(Context& context, JobHandle awaited) noexcept {
    if (awaited.IsValid()) RunPump(context, {SIZE_MAX, awaited});
}

Stack* StepPump(Context& context) {
    Runtime& runtime = context.runtime;
    Pump& pump = *context.pump;
    if (pump.ran >= pump.limit) return pump.caller;
    // If the thread's own stack is waiting, this pump was called by a job, and has to return to that first.
    const auto mayResume = [&](const Waiter& each) {
        return each.stack != &context.home && (!IsDuring(pump, each.pumpEpoch) || HasFreeResume(pump));
    };
    if (Waiter* waiter = context.woken.TakeFirst(mayResume)) {
        ++(IsDuring(pump, waiter->pumpEpoch) ? pump.freeResumes : pump.ran);
        return waiter->stack;
    }
    const Entry entry = TakeEntryToPump(context, pump);
    if (entry == 0) return pump.caller;
    if (IsStale(runtime, entry)) return nullptr;
    const uint32_t epoch = runtime.slots[JobOf(runtime, entry).index].pumpEpoch.load(kRelaxed);
    if (IsDuring(pump, epoch)) {
        pump.later.push_back(entry);
    } else {
        // Counted first: if the job parks, the pump may be over before it ends.
        ++pump.ran;
        RunEntry(context, entry, Taking::Singly);
    }
    return nullptr;
}

}  // namespace chika::jobs::detail
