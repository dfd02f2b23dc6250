// Clock reads, profiler events and the observer's calls, for the few jobs that are timed and for all of them during a
// capture.
#pragma once

#include <chika/profiler/detail/recorder.hpp>

#include "core/runtime.hpp"

namespace chika::jobs::detail {

using profiler::detail::EventKind;
using profiler::detail::QueueKind;
using profiler::detail::Record;
using profiler::detail::RecordAt;

// In a start word, in place of a context's index.
constexpr uint32_t kSharedQueue = StartState::kMaximumNumber;
constexpr uint32_t kNoQueue = kSharedQueue - 1;  // run directly after its last prerequisite

inline bool IsObserved(const Context& context, Traits traits) {
    return traits.Weight() != 0 || context.IsCapturing();
}

inline QueueKind QueueKindOf(const Context& context, Traits traits) {
    if (traits.IsOrdinary()) return context.role == Role::Outside ? QueueKind::Injection : QueueKind::Local;
    if (traits.Target() == JobTarget::MainThread) return QueueKind::MainThread;
    if (traits.Priority() == JobPriority::Normal) return QueueKind::WorkerOnly;
    return traits.Priority() == JobPriority::High ? QueueKind::High : QueueKind::Low;
}

inline uint64_t SubmitValueOf(const Context& context, Traits traits) {
    return profiler::detail::SubmitValue(
        QueueKindOf(context, traits), static_cast<profiler::detail::JobKind>(traits.Kind()),
        static_cast<uint8_t>(traits.Target()), static_cast<uint8_t>(traits.Priority()));
}

void NoteSubmit(Context& context, Slot& slot, JobHandle handle, Traits traits, bool ready);
void NoteEnqueue(const Context& context, JobHandle handle, Traits traits, uint64_t now);
// The job has been claimed from `queue`.
void NoteClaim(Context& context, const Slot& slot, Traits traits, uint32_t queue, uint64_t now);
void NoteExecution(Context& context, const Frame& frame, uint64_t ticks);
// A job that completes needs no event beyond the end of its callable.
void NoteUnusualEnd(const Slot& slot, JobHandle handle, Outcome outcome, const Failure& failure);
// The caller has learnt, without waiting, that the job has ended. What follows is ordered after it all the same.
void NoteEndSeen(JobHandle job);

// What the user's code does meanwhile is recorded as the last part of the job.
class RecordedDestruction {
public:
    RecordedDestruction(const Context& context, JobHandle job) : m_job(context.IsCapturing() ? Pack(job) : 0) {
        if (m_job != 0) profiler::detail::BeginDestruction(m_job);
    }
    RecordedDestruction(const RecordedDestruction&) = delete;
    RecordedDestruction& operator=(const RecordedDestruction&) = delete;
    ~RecordedDestruction() {
        if (m_job != 0) profiler::detail::EndDestruction(m_job);
    }

private:
    uint64_t m_job;
};

using ObserverCall = void (JobObserver::*)(const ObservedJob&);
void TellObserverNow(const Context& context, ObserverCall call, const Slot& slot);
inline void TellObserver(const Context& context, ObserverCall call, const Slot& slot) {
    if (context.runtime.settings.observer != nullptr) TellObserverNow(context, call, slot);
}

// These two are about the jobs on the thread's current stack.
void NotePark(const Context& context);
void NoteResume(const Context& context);
void NoteStackSwitch(const Context& context, const Stack& to);

}  // namespace chika::jobs::detail
