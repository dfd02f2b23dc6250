#include "core/scheduling_loop.hpp"

#include "core/idle.hpp"
#include "core/isolation.hpp"
#include "core/low_priority.hpp"
#include "core/parking.hpp"
#include "core/pump.hpp"
#include "core/shutdown.hpp"
#include "core/take_entry.hpp"

#include <algorithm>

namespace chika::jobs::detail {
namespace {

// Another system's work sends no word to a thread that sleeps in this one, so it looks again after ever longer naps.
constexpr uint32_t kShortestSharedNapMicroseconds = 30;
constexpr uint32_t kMostSharedNapDoublings = 6;
constexpr uint32_t kExitNapMicroseconds = 50'000;

CHIKA_INLINE bool IsUndisturbed(const Context& context, const HostThread& thread) {
    return thread.isolation == nullptr && context.pump == nullptr && thread.woken.IsEmpty();
}

CHIKA_INLINE void RunNearbyEntry(Context& context, Entry entry) {
    ReturnLowToken(context);
    PrefetchJob(context.runtime, context.deque.Newest(kPrefetchedJobs));
    RunEntry(context, entry, Taking::FromQueue);
}

Entry TakeMainThreadEntry(Context& context) {
    for (const Lane lane : {kMainHighLane, kMainLane, kMainLowLane}) {
        if (const Entry entry = context.runtime.lanes.Pop(lane)) return entry;
    }
    return 0;
}

// Null if it was a queued job's turn.
Stack* TakeWokenStack(Context& context) {
    using Rank = Waiter::Rank;
    WokenList& woken = context.thread->woken;
    // The main thread's own stack goes first, so that its Wait returns as soon as it can.
    if (const Waiter* own = woken.TakeFirst(Rank::OwnStack)) return own->stack;
    const FairTurns::Choice choice = context.turns.ChooseWhileWoken();
    Entry entry = 0;
    if (choice == FairTurns::Choice::QueuedJob) {
        const bool inFull = IsServedInFull(context);
        entry = inFull ? TakeNearbyEntry(context) : TakeMainThreadEntry(context);
        if (entry == 0 && inFull) entry = StealEntry(context);
        if (entry == 0 && context.thread->IsShared()) return TurnToOtherSystem(context, HasWorkForThread);
    } else if (choice == FairTurns::Choice::WokenStack && woken.Has(Rank::Other)) {
        return woken.TakeFirst(Rank::Other)->stack;
    } else if (const Waiter* urgent = woken.TakeFirst(Rank::Urgent)) {
        return urgent->stack;
    } else if (entry = TakeHighPriorityEntry(context); entry == 0) {
        const Waiter* other = woken.TakeFirst(Rank::Other);
        return other != nullptr ? other->stack : nullptr;
    }
    if (entry != 0) RunEntry(context, entry, Taking::Singly);
    return nullptr;
}

// False if the search gave up.
bool SearchAndRun(Context& context, Patience patience) {
    const Found found = Search(context, patience);
    // The token is kept from one Low job to the next, or each would wake another worker for nothing.
    if (!found.isLow) ReturnLowToken(context);
    if (found.entry == 0) return false;
    RunEntry(context, found.entry, found.isLow ? Taking::Singly : found.isStolen ? Taking::Stolen : Taking::FromQueue);
    return true;
}

bool IsWaitedIn(Context& context) {
    return context.role == Role::Worker || context.openCalls.load(kRelaxed) != 0;
}

// Runs some of this system's jobs, and then lets the thread's others have a turn.
Stack* TakeSharedTurn(Context& context) {
    HostThread& thread = *context.thread;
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
    if (ran != 0) thread.fruitlessNaps = 0;
    if (!IsUndisturbed(context, thread)) return nullptr;
    if (Stack* other = TurnToOtherSystem(context, HasWorkForThread); other != nullptr || ran != 0) return other;
    if (!IsWaitedIn(context)) {
        if (Stack* other = TurnToOtherSystem(context, IsWaitedIn)) return other;
        // The thread waits as a visitor, so it may as well help here.
        if (const Entry entry = TakeNearbyEntry(context)) {
            RunNearbyEntry(context, entry);
            return nullptr;
        }
    }
    const uint32_t naps = thread.fruitlessNaps++;
    const uint32_t nap = kShortestSharedNapMicroseconds << std::min(naps, kMostSharedNapDoublings);
    if (SearchAndRun(context, {.spins = naps == 0, .napMicroseconds = nap}) || !IsUndisturbed(context, thread)) {
        thread.fruitlessNaps = 0;
        return nullptr;
    }
    // A shutdown is only seen to be over by a loop that serves its system.
    return TurnToOtherSystem(context, [](Context& other) { return other.stackAtEnd != nullptr; });
}

// Anything but running the next job from the deque. Null if the loop is to go on.
CHIKA_NOINLINE Stack* TakeSlowTurn(Context& context) {
    HostThread& thread = *context.thread;
    if (context.owed.Parent() != nullptr) {
        RepayParent(context);
        return nullptr;
    }
    if (!IsUndisturbed(context, thread)) {
        ReturnLowToken(context);
        if (thread.isolation != nullptr) return StepIsolated(context);
        return context.pump != nullptr ? StepPump(context) : TakeWokenStack(context);
    }
    if (ShutdownLetsGo(context)) {
        ReturnLowToken(context);
        return context.stackAtEnd;
    }
    if (thread.IsShared()) return TakeSharedTurn(context);
    if (context.role == Role::Main && !context.deque.IsEmpty()) return nullptr;  // made ready by CancelPending just now
    const bool isExiting = context.role == Role::Main && context.runtime.isProcessExiting;
    SearchAndRun(context, {.napMicroseconds = isExiting ? kExitNapMicroseconds : 0});
    return nullptr;
}

}  // namespace

bool HasWorkForThread(Context& context) {
    if (context.pump != nullptr || ShutdownWants(context)) return true;
    if (!IsServedInFull(context)) return (context.runtime.lanes.NonEmpty() & kMainLanes) != 0;
    return AnyWorkIsVisible(context) || LookForLowWork(context) == LowWork::Available;
}

Stack* TurnToOtherSystem(Context& context, bool (*wanted)(Context&)) {
    Context* other = context.thread->Find(&context, [&](Context& each) {
        const bool isWanted = wanted(each);
        if (isWanted) each.Pin();
        return isWanted;
    });
    return other != nullptr ? &SpareStackFor(*other) : nullptr;
}

Stack& Serve(Context& context) noexcept {
    const HostThread& thread = *context.thread;
    if (const Handoff first = std::exchange(context.handoff, {}); first.entry != 0) {
        RunEntry(context, first.entry, first.taking);
    }
    // A new worker counts as idle until a search has found it something.
    if (context.idle.load(kRelaxed)) {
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

}  // namespace chika::jobs::detail
