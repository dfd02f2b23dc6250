#include "core/pump.hpp"

#include "core/execute.hpp"
#include "core/low_priority.hpp"
#include "core/outer_call.hpp"
#include "core/parking.hpp"
#include "core/scheduling_loop.hpp"
#include "core/take_entry.hpp"

namespace chika::jobs::detail {

struct Pump {
    size_t limit;
    JobHandle until{};
    Stack* caller = nullptr;
    uint32_t epoch = 0;   // in its system
    uint64_t number = 0;  // on its thread
    size_t ran = 0;
    size_t freeResumes = 0;  // of stacks that parked during this pump
    size_t turnsElsewhere = 0;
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

void PutBack(Context& context) {
    Runtime& runtime = context.runtime;
    while (!context.runtime.deferredByPump.IsEmpty()) {
        const Entry entry = runtime.deferredByPump.PopBack();
        const Traits traits = runtime.slots[JobOf(runtime, entry).index].GetTraits();
        if (IsStale(runtime, entry)) continue;
        if (traits.IsOrdinary()) {
            Push(context, entry, traits);
        } else {
            runtime.lanes.Unpop(LaneFor(traits), entry);
        }
    }
}

// A job that it pumped may be in a call to another of the thread's systems, which only this thread can finish.
Stack* WhenNothingIsReady(Context& context, Pump& pump) {
    constexpr size_t kMostTurnsElsewhere = 16;
    const auto isCalled = [](Context& other) {
        return other.role == Role::Main && other.openCalls.load(kRelaxed) != 0 &&
               (other.stackAtEnd != nullptr || HasWorkForThread(other));
    };
    const bool mayTurn = context.thread->IsShared() && pump.turnsElsewhere++ < kMostTurnsElsewhere;
    Stack* other = mayTurn ? TurnToOtherSystem(context, isCalled) : nullptr;
    return other != nullptr ? other : pump.caller;
}

size_t RunPump(Context& context, Pump pump) {
    if (context.thread->isolation != nullptr) return 0;
    pump.caller = &context.thread->stacks.Current();
    pump.number = ++context.thread->pumpsBegun;
    pump.epoch = context.runtime.pumpEpoch.fetch_add(1, kRelaxed) + 1;
    Pump* outer = std::exchange(context.pump, &pump);
    const OuterCall call(context, Pack(pump.until));
    ServeOnSpareStack(context);
    context.pump = outer;
    PutBack(context);
    return pump.ran;
}

}  // namespace

void RequeueDeferredJobs(Context& context) {
    if (context.pump != nullptr) PutBack(context);
}

size_t PumpJobs(Context& context, size_t maximumJobs) noexcept {
    RequeueDeferredJobs(context);
    if (context.runtime.workerCount != 0 && !HasMainThreadWork(context) && !context.thread->IsShared()) return 0;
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
    const auto parkedDuring = [&](const Waiter& each) { return each.pumpsBegun >= pump.number; };
    const auto mayResume = [&](const Waiter& each) {
        return !context.thread->stacks.IsOwn(each.stack) && (!parkedDuring(each) || HasFreeResume(pump));
    };
    for (const auto rank : {Waiter::Rank::Urgent, Waiter::Rank::Other}) {
        if (const Waiter* waiter = context.thread->woken.TakeFirst(rank, mayResume)) {
            ++(parkedDuring(*waiter) ? pump.freeResumes : pump.ran);
            return waiter->stack;
        }
    }
    const Entry entry = TakeEntryToPump(context, pump);
    if (entry == 0) return WhenNothingIsReady(context, pump);
    if (IsStale(runtime, entry)) return nullptr;
    const uint32_t epoch = runtime.slots[JobOf(runtime, entry).index].pumpEpoch.load(kRelaxed);
    if (IsDuring(pump, epoch)) {
        runtime.deferredByPump.PushBack({entry, 0});
    } else {
        // Counted first: if the job parks, the pump may be over before it ends.
        ++pump.ran;
        RunEntry(context, entry, Taking::Singly);
    }
    return nullptr;
}

}  // namespace chika::jobs::detail
