// Keeps long jobs off the threads that somebody is waiting for: see "Long jobs" in PROTOCOL.md.
//
// A parked stack resumes only on its own thread, and only between two jobs. So the main thread in a Wait, and a worker
// with an urgent job parked, must stay responsive: they leave a long job to the other workers unless their waits need
// it.
#pragma once

#include "worker/need_search.hpp"

namespace chika::jobs::detail {

// For a worker. Other threads may ask, as a hint.
inline bool IsFreeForLongJobs(const Context& worker) {
    return worker.Hints().UrgentParked() == 0;
}

inline bool MustStayResponsive(const Context& context) {
    if (context.GetRole() == Role::Main) return context.ExitStack() == nullptr;  // which is set in Shutdown
    return !IsFreeForLongJobs(context);
}

// Whether the job may be long, as far as its name tells.
bool MayBeLong(const JobStore& store, const Slot& slot);

// Whether the thread should not start a job because it might not be back before a timed wait ends.
bool WouldOverrunDeadline(const Context& context, const Slot& slot);

// Decides for a thread that must stay responsive whether to start jobs that may be long.
class LongJobJudge {
public:
    // `isOthersTurn` says that a free worker is on its way, and so the thread starts only what its waits need now.
    LongJobJudge(Context& context, bool isOthersTurn);

    bool MayStart(JobHandle job);

private:
    Context& m_context;
    bool m_isOthersTurn;
    NeedSearch m_search;
};

// How many other workers are idle and free for long jobs.
uint32_t CountIdleFreeWorkers(const Context& context);

// For a thread that must stay responsive and has taken the entry of a measured job. If it should not start the job,
// this queues it for the workers that are free, and returns true.
bool LeaveIfTooLong(Context& context, Entry entry);

}  // namespace chika::jobs::detail
