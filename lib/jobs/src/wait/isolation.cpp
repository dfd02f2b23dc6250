#include "wait/isolation.hpp"

#include "wait/draining.hpp"
#include "wait/needed_work.hpp"
#include "wait/parking.hpp"
#include "wait/standstill.hpp"
#include "worker/run_entry.hpp"

namespace chika::jobs::detail {
namespace {

constexpr const char* kStuckMessage =
    "WaitIsolated can never finish: it needs work that only another thread may run, and no thread can go on";

}  // namespace

Isolation::Isolation(Context& context, bool holdsLock)
    : WorkSource(context.Thread().NextSourceId()),
      m_context(context),
      m_forbidsShutdown(context.Calls()),
      m_base(context.Calls().Top()),
      m_holdsLock(holdsLock),
      m_depth(IsolationOf(context) != nullptr ? IsolationOf(context)->m_depth + 1 : 0),
      m_searchMemory(context.Store().Settings().allocator),
      m_search(m_searchMemory, {NeedSearch::Goal::kAnyThread, Id()}),
      m_runnable(context.Store().Settings().allocator) {
    if (holdsLock) {
        context.GetRuntime().AddOpenIsolations(1);
        context.Hints().AddIsolations(1);
    }
    if (context.HasOwnSource()) context.Sources().Newest()->Requeue();
    context.Thread().Sources().Add(*this);
}

Isolation::~Isolation() {
    m_context.Thread().Sources().Remove(*this);
    if (m_holdsLock) {
        m_context.Hints().AddIsolations(-1);
        m_context.GetRuntime().AddOpenIsolations(-1);
    }
    m_context.Hints().ClearRestriction();
    if (m_context.IsSystemsThread() || m_context.Calls().HasJobs()) m_context.SetIdle(false);
}

Stack* Isolation::TakeTurn(Context& served) {
    if (!m_search.IsAbout(served.GetRuntime())) {
        m_runnable.Clear();
        m_search.Refresh(served.GetRuntime());
    }
    Stack* next =
        served.Thread().Woken().TakeFirst([&](const Waiter& each) { return each.GetHome().isolationId == Id(); });
    if (next == nullptr && m_runnable.empty()) next = LookForWork(served);
    if (next == nullptr && m_runnable.empty()) return nullptr;
    // A thread with several systems may only be turning to another, to look there.
    if (next == nullptr || !served.Thread().IsShared()) {
        EndRestriction(served);
        served.Thread().ForgetNaps();
    }
    m_context.Hints().ClearRestriction();
    if (next != nullptr) return next;
    const Entry entry = m_runnable.Last();
    m_runnable.RemoveLast();
    // If the job parks, this isolation may be gone by the time that it returns.
    RunEntry(served, entry, Taking::InPlace);
    return nullptr;
}

// Returns null if it found only jobs, or nothing.
Stack* Isolation::LookForWork(Context& served) {
    const Runtime& runtime = served.GetRuntime();
    // A shutdown of another system that began inside the isolation needs all of that system's jobs.
    if (&served != &m_context && served.GetRole() == Role::Main && served.ExitStack() != nullptr) {
        PeekAtQueues(served, [&](Entry entry) { return MayRunEntry(served, entry) && m_runnable.Add(entry); });
        const auto isShuttingDown = [&](const Waiter& each) { return each.RuntimeId() == runtime.Id(); };
        if (!m_runnable.empty()) return nullptr;
        if (Stack* stack = served.Thread().Woken().TakeFirst(isShuttingDown)) return stack;
        if (MayLeaveForShutdown(served)) return served.ExitStack();
    }
    // First with the answers that the search remembers, which is cheap, and then afresh.
    FindNeededEntries(served, m_search, m_runnable);
    if (!m_runnable.empty()) return nullptr;
    const Standstill standstill(served);
    m_search.Refresh(runtime);
    if (&served == &m_context) MarkJobsOnOwnStacks();
    if (Stack* stack = TakeNeededStack(served, m_search)) return stack;
    FindNeededEntries(served, m_search, m_runnable);
    if (!m_runnable.empty()) return nullptr;

    if (served.Thread().IsShared()) FollowWaitsIntoOtherSystems(runtime);
    if (&served == &m_context) {
        if (Stack* stuck = m_holdsLock && standstill.IsTotal(&m_search) ? GiveUp() : nullptr) return stuck;
        NapWhileRestricted(served);
    }
    return served.Thread().IsShared() ? TurnToOtherSystem(served, [](Context& /*any*/) { return true; }) : nullptr;
}

// A job that a wait inside the isolation runs in place has no waiter, but its other chunks and its children are needed.
void Isolation::MarkJobsOnOwnStacks() {
    m_context.Parked().ForEach([&](const ParkedStack& parked) {
        if (parked.GetWaiter().GetHome().isolationId != Id()) return;
        for (const Activation* each = &parked.Top(); each != &m_base && each->Below() != nullptr;
             each = each->Below()) {
            if (each->GetTraits().Kind() != JobKind::Part)
                m_search.MarkNeeded(Pack(m_context.Store().Slots().HandleOf(*each->Job())));
        }
    });
}

// A needed job may be waiting for a job of another system that only this thread can run.
void Isolation::FollowWaitsIntoOtherSystems(const Runtime& runtime) {
    for (const Context& context : runtime.ContextsInUse()) {
        context.Parked().ForEach([&](const ParkedStack& parked) {
            const Waiter& waiter = parked.GetWaiter();
            if (waiter.RuntimeId() == runtime.Id() || waiter.AwaitedJob() == 0) return;
            if (m_search.IsNeeded(runtime, parked)) m_search.MarkNeeded(waiter.AwaitedJob());
        });
    }
}

// Ends the WaitIsolated call with an error, and returns its stack. Returns null if there is no such call.
Stack* Isolation::GiveUp() {
    if (m_waiter == nullptr || !TryWithdraw(m_context.Store().Slots()[Unpack(m_waiter->AwaitedJob()).index], *m_waiter))
        return nullptr;
    m_waiter->SetResult({WaitResult::WouldDeadlock, Failure(Failure::kUsage, kStuckMessage)});
    m_context.Counts().Add(Count::Steps);
    return m_waiter->GetHome().stack;
}

}  // namespace chika::jobs::detail
