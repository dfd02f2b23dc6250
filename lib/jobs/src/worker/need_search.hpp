#pragma once

#include "worker/runtime.hpp"

#include <cstdint>

namespace chika::jobs::detail {

// Finds out whether certain waits need a job. A job keeps no links to its prerequisites or children, so the search goes
// the other way: from the job to its parent, its dependents and the jobs that wait for it, until it meets such a wait.
// It remembers its answers, so asking about many jobs visits each job once. If memory is refused it may wrongly say no.
class NeedSearch {
public:
    // Which waits count.
    struct Goal {
        static constexpr uint32_t kAnyThread = kNoThreadIndex - 1;
        static constexpr uint32_t kNoWait = kNoThreadIndex - 2;  // only MarkNeeded then makes a job needed
        static constexpr uint64_t kAnyIsolation = UINT64_MAX;
        static constexpr uint64_t kIsolatedOrNot = 0;

        const uint32_t threadIndex;
        const uint64_t isolationId = kIsolatedOrNot;
        // If set, a job also counts if this returns true for it, whether or not anybody waits for it yet.
        bool (*const isExpected)(const Context& context, const Slot& slot) = nullptr;
        const Context* const context = nullptr;  // for that function
    };

    NeedSearch(SearchMemory& memory, Goal goal);
    // With the thread's own memory, and ready for questions about its system. Only one of these may be in use at a
    // time.
    NeedSearch(Context& context, Goal goal) : NeedSearch(context.GetSearchMemory(), goal) {
        Refresh(context.GetRuntime());
    }

    // Call this before the first question about a runtime's jobs. It forgets which jobs were not needed, since new
    // links may have been made, and notes who is now waiting for a lock.
    void Refresh(const Runtime& runtime);
    // Whether the last Refresh was for this runtime.
    [[nodiscard]] bool IsAbout(const Runtime& runtime) const { return m_runtimeId == runtime.Id(); }

    bool IsNeeded(const Runtime& runtime, Entry job);
    // Whether a stack must resume: it is one of the waits, or holds a needed job, or holds a lock that is needed.
    // `top` leads to this runtime's jobs on that stack, and may be null.
    bool IsNeeded(const Runtime& runtime, const Waiter& waiter, const Activation* top);
    bool IsNeeded(const Runtime& runtime, const ParkedStack& parked) {
        return IsNeeded(runtime, parked.GetWaiter(), &parked.Top());
    }
    // For a job that is known to be needed, although no waiter that the search could meet says so.
    void MarkNeeded(Entry job) {
        if (job != 0) m_needed.Insert(job);
    }

private:
    using LockLink = SearchMemory::LockLink;
    using Step = SearchMemory::Step;

    [[nodiscard]] bool IsGoal(const Waiter& waiter) const;
    template <class Visit>
    void VisitStack(const Runtime& runtime, const Waiter& waiter, const Activation* top, Visit visit) const;
    void AddFollowers(const Runtime& runtime, Entry node);

    const Goal m_goal;
    uint64_t m_runtimeId = 0;
    bool m_anyLockIsAwaited = false;
    EntrySet& m_needed;
    EntrySet& m_visited;
    Buffer<LockLink>& m_lockLinks;
    Buffer<Entry>& m_untried;
    Buffer<Step>& m_path;
};

// Whether a counter that is needed has yet to reach zero. Any thread, or any job, may be the one that signals it. With
// no search, every counter counts.
bool AnyCounterIsOpen(const Runtime& runtime, NeedSearch* needs);

}  // namespace chika::jobs::detail
