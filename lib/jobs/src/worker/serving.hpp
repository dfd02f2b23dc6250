// Which of its systems a thread works for, if it is a member of several: see "Several systems" in PROTOCOL.md.
#pragma once

#include "worker/late_work.hpp"
#include "worker/take_entry.hpp"

namespace chika::jobs::detail {

// Whether the thread runs any of this system's jobs. If not, it runs only the system's main-thread jobs.
inline bool IsServedInFull(const Context& context) {
    return context.IsSystemsThread() || context.OpenCalls() != 0 || context.GetRuntime().WorkerCount() == 0;
}

// Whether a thread that is serving another system should turn to this one.
inline bool HasWorkForThread(Context& context) {
    if (context.HasOwnSource() || ShutdownNeedsAttention(context) || context.GetDeadlines().IsAnyDue()) return true;
    if (!IsServedInFull(context)) return (context.GetRuntime().Queues().NonEmpty() & kMainQueues) != 0;
    return AnyWorkIsVisible(context) || LookForLateWork(context) == LateWork::Available;
}

// An attached thread serves its system only during its own calls, since a Shutdown may take the context away between
// them.
inline bool MayBeServed(const Context& context) {
    return context.GetRole() != Role::Attached || context.OpenCalls() != 0;
}

// As HostThread::Find. It retains the context under the same lock, so that no other thread can take it over first.
template <class Predicate>
Context* FindAndRetain(HostThread& thread, const Context* after, Predicate isWanted) {
    return thread.Find(after, [&](Context& each) {
        if (!MayBeServed(each) || !isWanted(each)) return false;
        each.Retain();
        return true;
    });
}

}  // namespace chika::jobs::detail
