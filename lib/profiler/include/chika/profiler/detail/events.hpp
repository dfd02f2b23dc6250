// What a scheduler tells the profiler. Not for programs: it changes without notice.
#pragma once

#include <cstdint>

namespace chika::profiler::detail {

// `job` is non-zero and unique among the jobs of one capture. The job that spawns, waits or signals is the one open on
// the recording thread.
enum class EventKind : uint8_t {
    Submit,       // job, name, value = SubmitValue(). Accepted, but waiting for prerequisites
    SubmitReady,  // the same, and enqueued at once: one clock read serves both
    Dependency,   // untimed, after a submit: job, value = its prerequisite
    Parent,       // untimed, after a submit: job, value = its parent
    Enqueue,      // job, value = QueueKind. The last prerequisite has ended
    Steal,        // job, value = the victim's thread id
    Start,        // job, name, value = chunk index + 1, or 0 for a plain job
    Complete,     // job. The callable or chunk has returned or thrown
    Fail,         // job, name, value = a text id. The final state, also of a job that never ran
    Cancel,       // job, name. The same
    Signal,       // job, name. A counter has reached zero: it ends like a job that never ran
    WaitBegin,    // job = the one awaited
    WaitEnd,      // job = the one awaited
    SwitchStack,  // value = a stack id, 0 for the thread's own. What was open pauses; what that stack left open resumes
    SleepBegin,
    SleepEnd,
    ScopeBegin,  // name
    ScopeEnd,
    Frame,
    FrameEnd,
};

enum class QueueKind : uint8_t { Local, Injection, MainThread, WorkerOnly, High, Low, Direct };
enum class JobKind : uint8_t { Plain, Loop, Counter };

// `target` and `priority` are the values of JobTarget and JobPriority.
constexpr uint64_t SubmitValue(QueueKind queue, JobKind kind, uint8_t target, uint8_t priority) {
    return static_cast<uint64_t>(queue) | static_cast<uint64_t>(kind) << 8 | uint64_t{target} << 16 |
           uint64_t{priority} << 24;
}

}  // namespace chika::profiler::detail
