#include "wait/helping.hpp"

#include "wait/draining.hpp"
#include "wait/needed_work.hpp"
#include "wait/parking.hpp"
#include "wait/standstill.hpp"
#include "worker/run_entry.hpp"

namespace chika::jobs::detail {
namespace {

using Goal = NeedSearch::Goal;

// Until an isolated thread waits, nobody can see what it needs.
bool AreAllIsolatedThreadsWaiting(const Runtime& runtime) {
    const auto isInItsOwnCode = [](const Context& each) {
        return each.Hints().Isolations() != 0 && !each.Hints().IsRestricted();
    };
    return !runtime.IsAnyIsolatedOutsiderActive() && std::ranges::none_of(runtime.ContextsInUse(), isInItsOwnCode);
}

class Helper {
public:
    explicit Helper(Context& context)
        : m_context(context),
          m_runtime(context.GetRuntime()),
          m_standstill(context),
          m_wereAllWaiting(AreAllIsolatedThreadsWaiting(m_runtime)),
          m_found(m_runtime.Settings().allocator) {}

    // Returns false if there is nothing that the thread may do just now.
    bool Find() { return FindSafeWork() || FindLastResort(); }

    Stack* RunFound() {
        // One at a time, because after each job the parked ones may be needed by others than before.
        if (m_stack == nullptr) RunEntry(m_context, m_found.Last(), Taking::InPlace);
        return m_stack;
    }

private:
    bool FindWorkFor(NeedSearch& search) {
        m_stack = TakeNeededStack(m_context, search);
        if (m_stack == nullptr) FindNeededEntries(m_context, search, m_found);
        return m_stack != nullptr || !m_found.empty();
    }

    // If that thread's isolation needs a job that is parked here, then whatever else it needs is safe to run.
    bool FindWorkForIsolationOn(uint32_t threadIndex) {
        NeedSearch search(m_context, {threadIndex, Goal::kAnyIsolation});
        bool isNeeded = false;
        m_context.Parked().ForEach(
            [&](const ParkedStack& parked) { isNeeded = isNeeded || search.IsNeeded(m_runtime, parked); });
        m_isNeeded |= isNeeded;
        return isNeeded && FindWorkFor(search);
    }

    bool FindSafeWork() {
        for (const Context& other : m_runtime.ContextsInUse()) {
            if (other.Hints().Isolations() != 0 && FindWorkForIsolationOn(other.Index())) return true;
        }
        if (FindWorkForIsolationOn(kNoThreadIndex)) return true;
        if (m_isNeeded) return false;
        // No isolation needs the parked jobs yet. But one that is running may be about to wait for them, so the thread
        // keeps to what they need themselves.
        NeedSearch search(m_context, {m_context.Index()});
        return FindWorkFor(search);
    }

    // Whether every isolated thread is waiting, and no thread is on its way to a job or a stack that one of them needs.
    bool IsAtRest(NeedSearch& search) {
        if (!m_wereAllWaiting) return false;
        const bool isMainAway = m_runtime.Main().IsAway();
        bool willMove = false;
        PeekAtQueues(m_context, [&](Entry entry) {
            const JobHandle job = m_runtime.JobOf(entry);
            const bool isForMain = m_runtime.Slots()[job.index].GetTraits().Target() == JobTarget::MainThread;
            return willMove = willMove || (!(isForMain && isMainAway) && search.IsNeeded(m_runtime, Pack(job)));
        });
        for (const Context& other : m_runtime.ContextsInUse()) {
            other.Parked().ForEach([&](const ParkedStack& parked) {
                willMove =
                    willMove || (parked.GetWaiter().IsWoken() && !other.IsAway() && search.IsNeeded(m_runtime, parked));
            });
        }
        return !willMove && m_standstill.NothingHasMoved() && AreAllIsolatedThreadsWaiting(m_runtime);
    }

    // For when nothing at all is running, so that being careful could hang the program.
    bool FindLastResort() {
        if (!m_standstill.NothingHasMoved()) return false;
        NeedSearch search(m_context, {Goal::kAnyThread, Goal::kAnyIsolation});
        if (FindWorkFor(search)) return true;
        if (IsAtRest(search)) {
            if (!m_isNeeded && FindAnyWork()) return true;
            if (m_isNeeded && !IsAnyThreadFree() && AnyCounterIsOpen(m_runtime, &search) && FindLikelySignaller())
                return true;
        }
        m_standstill.IsTotal(&search);  // which lets an isolated wait find out
        return false;
    }

    bool FindAnyWork() {
        m_stack = m_context.Thread().Woken().TakeFirst([](const Waiter& /*any*/) { return true; });
        if (m_stack == nullptr)
            PeekAtQueues(m_context, [&](Entry entry) { return MayRunEntry(m_context, entry) && m_found.Add(entry); });
        return m_stack != nullptr || !m_found.empty();
    }

    [[nodiscard]] bool IsAnyThreadFree() const {
        const auto isFree = [&](const Context& other) { return &other != &m_context && !other.Hints().IsRestricted(); };
        return std::ranges::any_of(m_runtime.Workers(), isFree);
    }

    // Nobody can tell which job will signal a counter. But a job that waits for one has usually scheduled the jobs that
    // signal it, so the thread runs the jobs that it has queued itself. The main thread also goes back to its own code.
    bool FindLikelySignaller() {
        const auto wasQueuedHere = [&](const Slot& slot) {
            const StartState start = slot.Start().Load();
            return start.Is(start.Generation(), StartState::kClaimed) ||
                   start.Number() % kFromSharedQueue == m_context.Index();
        };
        PeekAtQueues(m_context, [&](Entry entry) {
            return MayRunEntry(m_context, entry) && wasQueuedHere(m_runtime.Slots()[m_runtime.JobOf(entry).index]) &&
                   m_found.Add(entry);
        });
        if (m_found.empty()) m_stack = m_context.Thread().Woken().TakeFirst([](const Waiter& /*any*/) { return true; });
        return m_stack != nullptr || !m_found.empty();
    }

    Context& m_context;
    Runtime& m_runtime;
    const Standstill m_standstill;
    const bool m_wereAllWaiting;
    bool m_isNeeded = false;  // whether some isolation is seen to need a job that is parked here
    Stack* m_stack = nullptr;
    Buffer<Entry> m_found;
};

}  // namespace

Stack* TakeHelpersTurn(Context& context) {
    do {
        if (Helper helper(context); helper.Find()) {
            EndRestriction(context);
            context.Thread().ForgetNaps();
            return helper.RunFound();
        }
        // It may not leave while a job is parked, but CancelPending may have more jobs to cancel.
        MayLeaveForShutdown(context);
        NapWhileRestricted(context);
    } while (MayBeHelpingIsolation(context) && !context.Thread().IsShared() && !context.GetDeadlines().IsAnyDue());
    EndRestriction(context);
    return context.Thread().IsShared() ? TurnToOtherSystem(context, HasWorkForThread) : nullptr;
}

}  // namespace chika::jobs::detail
