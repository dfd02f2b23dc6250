#include "core/scheduling_loop.hpp"

#include "core/idle.hpp"
#include "core/isolation.hpp"
#include "core/low_priority.hpp"
#include "core/pump.hpp"
#include "core/shutdown.hpp"
#include "core/take_entry.hpp"

namespace chika::jobs::detail {
namespace {

// Stacks that keep waking each other would otherwise starve every queued job.
constexpr uint32_t kResumesForEachQueuedJob = 32;

// Null if it was a queued job's turn.
Stack* TakeWokenStack(Context& context) {
    // The main thread's own stack goes first, so that its Wait returns as soon as it can.
    const auto isHome = [&](const Waiter& each) { return each.stack == &context.home; };
    if (const Waiter* home = context.role == Role::Main ? context.woken.TakeFirst(isHome) : nullptr) return home->stack;
    if (++context.resumes % kResumesForEachQueuedJob != 0) {
        return context.woken.TakeFirst([](const Waiter&) { return true; })->stack;
    }
    Entry entry = TakeNearbyEntry(context);
    if (entry == 0) entry = StealEntry(context);
    if (entry != 0) RunEntry(context, entry, Taking::Singly);
    return nullptr;
}

// Anything but running the next job from the deque. Null if the loop is to go on.
CHIKA_NOINLINE Stack* TakeSlowTurn(Context& context) {
    if (context.owedParent != nullptr) {
        RepayParent(context);
        return nullptr;
    }
    if (context.isolation != nullptr || context.pump != nullptr || !context.woken.IsEmpty()) {
        ReturnLowToken(context);
        if (context.isolation != nullptr) return StepIsolated(context);
        return context.pump != nullptr ? StepPump(context) : TakeWokenStack(context);
    }
    if (ShutdownLetsGo(context)) {
        ReturnLowToken(context);
        return &context.home;
    }
    if (context.role == Role::Main && !context.deque.IsEmpty()) return nullptr;  // made ready by CancelPending just now
    const Found found = Search(context);
    // The token is kept from one Low job to the next, or each would wake another worker for nothing.
    if (!found.isLow) ReturnLowToken(context);
    if (found.entry == 0) return nullptr;
    RunEntry(context, found.entry, found.isLow ? Taking::Singly : found.isStolen ? Taking::Stolen : Taking::FromQueue);
    return nullptr;
}

}  // namespace

Stack& Serve(Context& context) noexcept {
    if (context.handoff != 0) RunEntry(context, std::exchange(context.handoff, 0), Taking::InPlace);
    // A new worker counts as idle until a search has found it something.
    if (context.idle.load(kRelaxed)) {
        if (Stack* next = TakeSlowTurn(context)) return *next;
    }
    for (;;) {
        const bool isFree = context.isolation == nullptr && context.pump == nullptr && context.woken.IsEmpty();
        if (const Entry entry = isFree ? TakeNearbyEntry(context) : 0) {
            ReturnLowToken(context);
            PrefetchJob(context.runtime, context.deque.Newest(kPrefetchedJobs));
            RunEntry(context, entry, Taking::FromQueue);
        } else if (Stack* next = TakeSlowTurn(context)) {
            return *next;
        }
    }
}

}  // namespace chika::jobs::detail
