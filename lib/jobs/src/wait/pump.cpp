#include "wait/pump.hpp"

#include "wait/outer_call.hpp"
#include "wait/parking.hpp"
#include "worker/run_entry.hpp"

namespace chika::jobs::detail {
namespace {

class Pump final : public WorkSource {
public:
    // With a valid `until`, the pump takes only main-thread jobs, and stops when that job has ended.
    Pump(Context& context, size_t limit, uint64_t timeout, JobHandle until)
        : WorkSource(context.Thread().NextSourceId()),
          m_context(context),
          m_runtime(context.GetRuntime()),
          m_caller(context.Thread().Stacks().Current()),
          m_limit(limit),
          m_time(timeout != kNoTimeout ? std::optional(Countdown(timeout)) : std::nullopt),
          m_until(until),
          m_epoch(m_runtime.BeginPump()),
          m_deferred(context.DeferredByPump()) {}

    size_t Run() {
        m_context.Sources().Add(*this);
        const OuterCall call(m_context, Pack(m_until));
        ServeOnFiber(m_context);
        m_context.Sources().Remove(*this);
        Requeue();
        return m_ran;
    }

    Stack* TakeTurn(Context& /*context*/) override {
        if (m_ran >= m_limit || (m_time && m_time->TicksLeft() == 0)) return &m_caller;
        if (Stack* woken = TakeWokenStack()) return woken;
        const Entry entry = TakeEntry();
        if (entry == 0) return WhenNothingIsReady();
        if (m_runtime.IsStale(entry)) return nullptr;
        if (WasScheduledDuringPump(m_runtime.Slots()[m_runtime.JobOf(entry).index])) {
            // It waits for the next pump, or a job that reschedules itself would never let this one end.
            m_deferred.PushBack({entry, 0});
        } else {
            // It is counted first, because if it parks, the pump may be over before the job is.
            ++m_ran;
            RunEntry(m_context, entry, Taking::Singly);
        }
        return nullptr;
    }

    [[nodiscard]] bool IsCalledFrom(const Stack& stack) const override { return &stack == &m_caller; }

    void Requeue() override {
        while (!m_deferred.IsEmpty()) {
            const Entry entry = m_deferred.PopBack();
            const Traits traits = m_runtime.Slots()[m_runtime.JobOf(entry).index].GetTraits();
            if (m_runtime.IsStale(entry)) continue;
            if (traits.IsOrdinary() || traits.AttachedNumber() != 0) {
                Push(m_context, entry, traits);
            } else {
                m_runtime.Queues().Unpop(SharedQueueFor(traits), entry);
            }
        }
    }

private:
    [[nodiscard]] bool WasScheduledDuringPump(const Slot& slot) const {
        return static_cast<int32_t>(slot.PumpEpoch() - m_epoch) >= 0;
    }

    // Resuming a stack that parked before the pump counts as running a job. Resuming one that parked during the pump is
    // free, but only so often, because stacks that keep waking each other would never let the pump end.
    Stack* TakeWokenStack() {
        constexpr size_t kFreeResumesForEachJob = 1024;
        bool isFree = false;
        // If the thread's own stack is woken, then a job has called this pump, and the pump must return to it first.
        Stack* stack = m_context.Thread().Woken().TakeFirst([&](const Waiter& each) {
            isFree = each.GetHome().lastSourceId >= Id();
            return !m_context.Thread().Stacks().IsOwn(each.GetHome().stack) &&
                   (!isFree || m_freeResumes < kFreeResumesForEachJob * m_ran);
        });
        if (stack != nullptr) ++(isFree ? m_freeResumes : m_ran);
        return stack;
    }

    Entry TakeEntry() {
        if (m_until.IsValid() && !m_runtime.Slots()[m_until.index].End().Load().IsUnfinished(m_until.generation))
            return 0;
        SharedQueues& queues = m_runtime.Queues();
        if (m_context.GetRole() == Role::Attached)
            return queues.Pop(kFirstAttachedQueue << (m_context.AttachedNumber() - 1));
        Entry entry = queues.Pop(kMainHighQueue);
        if (entry == 0 && m_runtime.WorkerCount() == 0 && !m_until.IsValid()) {
            entry = TakeNearbyEntry(m_context);
            if (entry == 0) entry = StealEntry(m_context);
        }
        if (entry == 0) entry = queues.Pop(kMainQueue);
        if (entry == 0) entry = m_until.IsValid() ? queues.Pop(kMainLowQueue) : TakeLateEntry(m_context);
        return entry;
    }

    // A pumped job may be parked in a call to another of the thread's systems, which only this thread can finish.
    Stack* WhenNothingIsReady() {
        constexpr size_t kMostTurnsElsewhere = 16;
        const auto isCalled = [](Context& other) {
            return other.GetRole() == Role::Main && other.OpenCalls() != 0 &&
                   (other.ExitStack() != nullptr || HasWorkForThread(other));
        };
        const bool mayTurn = m_context.Thread().IsShared() && m_turnsElsewhere++ < kMostTurnsElsewhere;
        Stack* other = mayTurn ? TurnToOtherSystem(m_context, isCalled) : nullptr;
        return other != nullptr ? other : &m_caller;
    }

    Context& m_context;
    Runtime& m_runtime;
    Stack& m_caller;
    const size_t m_limit;
    std::optional<Countdown> m_time;
    const JobHandle m_until;
    const uint32_t m_epoch;
    EntryRing& m_deferred;
    size_t m_ran = 0;
    size_t m_freeResumes = 0;
    size_t m_turnsElsewhere = 0;
};

// Inside an isolated wait a pump does nothing, since it would run unrelated jobs.
size_t RunPump(Context& context, size_t limit, uint64_t timeout, JobHandle until) {
    return context.Thread().Sources().Newest() != nullptr ? 0 : Pump(context, limit, timeout, until).Run();
}

}  // namespace

size_t PumpJobs(Context& context, size_t maximumJobs, uint64_t timeout) noexcept {
    if (context.GetRole() == Role::Main) TrimFibers(context.GetRuntime());
    if (context.HasOwnSource()) context.Sources().Newest()->Requeue();
    if (context.GetRole() == Role::Main && context.GetRuntime().WorkerCount() != 0 && !HasMainThreadWork(context) &&
        !context.GetDeadlines().IsAnyDue() && !context.Thread().IsShared())
        return 0;
    return RunPump(context, maximumJobs, timeout, {});
}

void PumpBeforeWaiting(Context& context, JobHandle awaited) noexcept {
    if (awaited.IsValid()) RunPump(context, SIZE_MAX, kNoTimeout, awaited);
}

}  // namespace chika::jobs::detail
