#include "wait/scheduling_loop.hpp"

#include "wait/draining.hpp"
#include "wait/fiber_shortage.hpp"
#include "wait/helping.hpp"
#include "wait/parking.hpp"
#include "worker/idle.hpp"
#include "worker/run_entry.hpp"

#include <algorithm>

namespace chika::jobs::detail {
namespace {

// Another system's work sends no word to a thread that sleeps in this one, so it looks again after ever longer naps.
constexpr uint32_t kShortestSharedNapMicroseconds = 30;
constexpr uint32_t kMostSharedNapDoublings = 6;
constexpr uint32_t kExitNapMicroseconds = 50'000;

CHIKA_INLINE bool IsUndisturbed(const Context& context, HostThread& thread) {
    return thread.Sources().Newest() == nullptr && !context.HasOwnSource() && thread.Woken().IsEmpty() &&
           !MayBeHelpingIsolation(context) && !context.GetDeadlines().IsAnyDue();
}

CHIKA_INLINE void RunNearbyEntry(Context& context, Entry entry) {
    ReturnLowToken(context);
    PrefetchJob(context.GetRuntime(), context.Deques().Ordinary().Newest(kPrefetchedJobs));
    RunEntry(context, entry, Taking::FromQueue);
}

Entry TakeMainThreadEntry(Context& context) {
    for (const SharedQueue queue : {kMainHighQueue, kMainQueue, kMainLowQueue}) {
        if (const Entry entry = context.GetRuntime().Queues().Pop(queue)) return entry;
    }
    return 0;
}

// Returns the woken stack to resume next. If it is a queued job's turn instead, this runs that job and returns null.
Stack* TakeWokenStack(Context& context) {
    using Rank = Waiter::Rank;
    WokenList& woken = context.Thread().Woken();
    // The main thread's own stack goes first, so that its Wait returns as soon as it can.
    if (Stack* own = woken.TakeFirst(Rank::OwnStack)) return own;
    const FairTurns::Choice choice = context.Turns().ChooseWhileWoken();
    Entry entry = 0;
    if (choice == FairTurns::Choice::QueuedJob) {
        const bool inFull = IsServedInFull(context);
        entry = inFull ? TakeNearbyEntry(context) : TakeMainThreadEntry(context);
        if (entry == 0 && inFull) entry = StealEntry(context);
        if (entry == 0 && context.Thread().IsShared()) return TurnToOtherSystem(context, HasWorkForThread);
    } else {
        if (choice == FairTurns::Choice::WokenStack && woken.Has(Rank::Other)) return woken.TakeFirst(Rank::Other);
        if (Stack* urgent = woken.TakeFirst(Rank::Urgent)) return urgent;
        entry = TakeHighPriorityEntry(context);
        if (entry == 0) return woken.TakeFirst(Rank::Other);
    }
    if (entry != 0) RunEntry(context, entry, Taking::Singly);
    return nullptr;
}

// Returns false if the search found nothing.
bool SearchAndRun(Context& context, Patience patience) {
    const Found found = Search(context, patience);
    // The token is kept from one Low job to the next, or each would wake another worker for nothing.
    if (found.taking != Taking::Late) ReturnLowToken(context);
    if (found.entry == 0) return false;
    // An isolation may have begun during the search.
    if (MayBeHelpingIsolation(context)) {
        PutBack(context, found.entry);
        return true;
    }
    RunEntry(context, found.entry, found.taking);
    return true;
}

bool IsWaitedIn(Context& context) {
    return context.IsSystemsThread() || context.OpenCalls() != 0;
}

// Runs some of this system's jobs, and then lets the thread's others have a turn.
Stack* TakeSharedTurn(Context& context) {
    HostThread& thread = context.Thread();
    const bool inFull = IsServedInFull(context);
    uint32_t ran = 0;
    for (; ran < FairTurns::kJobsBetween && IsUndisturbed(context, thread); ++ran) {
        const Entry entry = inFull ? TakeNearbyEntry(context) : TakeMainThreadEntry(context);
        if (entry == 0) break;
        RunNearbyEntry(context, entry);
    }
    if (ran == 0 && inFull && HasWorkForThread(context)) ran = SearchAndRun(context, Patience::OneLook()) ? 1 : 0;
    RepayParent(context);
    ReturnLowToken(context);
    if (ran != 0) thread.ForgetNaps();
    if (!IsUndisturbed(context, thread)) return nullptr;
    if (Stack* other = TurnToOtherSystem(context, HasWorkForThread); other != nullptr || ran != 0) return other;
    if (!IsWaitedIn(context)) {
        if (Stack* other = TurnToOtherSystem(context, IsWaitedIn)) return other;
        // The thread waits as an outside thread, so it may as well help here.
        if (const Entry entry = TakeNearbyEntry(context)) {
            RunNearbyEntry(context, entry);
            return nullptr;
        }
    }
    const uint32_t naps = thread.CountFruitlessNap();
    const uint32_t nap = kShortestSharedNapMicroseconds << std::min(naps, kMostSharedNapDoublings);
    if (SearchAndRun(context, {.spins = naps == 0, .napMicroseconds = nap}) || !IsUndisturbed(context, thread)) {
        thread.ForgetNaps();
        return nullptr;
    }
    // A shutdown is only seen to be over by a loop that serves its system.
    return TurnToOtherSystem(context, [](Context& other) { return other.ExitStack() != nullptr; });
}

void EndOverdueWaits(Context& context) {
    while (context.GetDeadlines().IsAnyDue()) {
        Waiter& waiter = context.GetDeadlines().TakeEarliest();
        if (!TryWithdraw(context.Store().Slots()[Unpack(waiter.AwaitedJob()).index], waiter)) continue;
        waiter.SetResult({WaitResult::TimedOut, {}});
        WakeWaiter(waiter);
    }
}

// Does whatever the loop must do when it cannot just run the next nearby job. Returns a stack to switch to, or null if
// the loop is to go on.
CHIKA_NOINLINE Stack* TakeSlowTurn(Context& context) {
    HostThread& thread = context.Thread();
    if (context.Owed().Parent() != nullptr) {
        RepayParent(context);
        return nullptr;
    }
    if (!IsUndisturbed(context, thread)) {
        ReturnLowToken(context);
        EndOverdueWaits(context);
        WorkSource* source = thread.Sources().Newest();
        if (source == nullptr) source = context.Sources().Newest();
        if (source != nullptr) return source->TakeTurn(context);
        if (MayBeHelpingIsolation(context)) return TakeHelpersTurn(context);
        return thread.Woken().IsEmpty() ? nullptr : TakeWokenStack(context);
    }
    if (context.FreeOwnStack() != nullptr) {
        ReturnLowToken(context);
        return ReturnToOwnStack(context);
    }
    if (MayLeaveForShutdown(context)) {
        ReturnLowToken(context);
        return context.ExitStack();
    }
    if (thread.IsShared()) return TakeSharedTurn(context);
    if (context.GetRole() == Role::Main && !context.Deques().Ordinary().IsEmpty())
        return nullptr;  // made ready by CancelPending just now
    const bool isExiting = context.GetRole() == Role::Main && context.Store().Shutdown().IsProcessExiting();
    SearchAndRun(context, {.napMicroseconds = isExiting ? kExitNapMicroseconds : 0});
    return nullptr;
}

// The loop itself. It returns the stack to switch to: one that was woken, the caller of a pump or of Shutdown, or a
// fiber on which to serve another system.
Stack& Serve(Context& context) noexcept {
    HostThread& thread = context.Thread();
    if (const Handoff first = context.TakeHandoff(); first.entry != 0) {
        RunEntry(context, first.entry, first.taking);
    } else {
        PauseIfUsingUpFibers(context);
    }
    // A new worker counts as idle until a search has found it something.
    if (context.IsIdle()) {
        if (Stack* next = TakeSlowTurn(context)) return *next;
    }
    for (;;) {
        if (const Entry entry = IsUndisturbed(context, thread) && !thread.IsShared() ? TakeNearbyEntry(context) : 0) {
            RunNearbyEntry(context, entry);
        } else if (Stack* next = TakeSlowTurn(context)) {
            return *next;
        }
    }
}

// Runs the loop on the current stack, and returns the stack that must take over.
Stack& ServeAndLeave(Context& context) {
    HostThread& thread = context.Thread();
    CHIKA_ASSERT(!context.Calls().HasJobs() && context.IsRetained());
    thread.Stacks().InstallOwnModes();
    if (context.IsProgramsThread()) context.SetIdle(false);

    Stack& next = Serve(context);

    CHIKA_ASSERT(context.Owed().Parent() == nullptr && !context.LowToken());
    if (context.IsProgramsThread() && (thread.IsShared() || context.OpenCalls() == 0)) context.SetIdle(true);
    thread.ReleaseAfterSwitch(context);
    return next;
}

// This is not inlined, so that no thread-local address outlives one use of the fiber. Its next use may be on another
// thread.
CHIKA_NOINLINE void UseFiberOnce(Stack& fiber) {
    Context& context = *static_cast<Context*>(fiber.User());
    CHIKA_ASSERT(&context.Thread().Stacks().Current() == &fiber);
    Arrive(context.Thread(), &context);
    Stack& next = ServeAndLeave(context);
    context.GetRuntime().Fibers().Give(context.FiberCache(), fiber);
    SwitchStacks(context, next, false);
}

}  // namespace

void ServeOnOwnStack(Context& context) noexcept {
    HostThread& thread = context.Thread();
    thread.Stacks().BeginCall();
    Stack& own = thread.Stacks().BeginLoopOnOwn();
    own.AssignTo(&context);
    context.SetExitStack(own);
    context.Retain();
    NoteStack(thread, &context);
    for (Stack* next = nullptr; (next = &ServeAndLeave(context)) != &own;) {
        context.SetFreeOwnStack(&own);
        SwitchStacks(context, *next, false);
        Arrive(thread, &context);
    }
    thread.CompleteSwitch();
    thread.Stacks().EndLoopOnOwn();
    thread.Stacks().EndCall();
}

void RunFiber(void* stack) noexcept {
    for (;;) UseFiberOnce(*static_cast<Stack*>(stack));
}

}  // namespace chika::jobs::detail
