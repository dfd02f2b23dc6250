// What a scheduler tells the profiler. Not for programs: it changes without notice.
#pragma once

#include <cstdint>

namespace chika::profiler::detail {

// Each comment says what the event's `job`, `name` and `value` fields hold. A job's id is non-zero, and unique within
// one capture. An event does not name the job that spawns, waits or signals, because that is the job running on the
// recording thread.
//
// The numeric values are stored in .chika files, so a new kind must be added at the end.
enum class EventKind : uint8_t {
    Submit,       // job, name, value = SubmitValue(). Accepted, but waiting for prerequisites
    SubmitReady,  // the same, and enqueued at once: one clock read serves both
    Dependency,   // untimed, after a submit: job, value = its prerequisite
    Parent,       // untimed, after a submit: job, value = its parent
    Enqueue,      // job, value = QueueKind. The last prerequisite has ended
    Steal,        // job, value = the victim's thread id
    // job, name, value = 0 for a plain job. For a loop, value = 1 + the index of the first chunk, or of the first item
    // if the grain is automatic
    Start,
    // job. The callable has returned or thrown. For a loop, value = how many chunks or items ran, where 0 means one
    Complete,
    Fail,         // job, name, value = a text id. The final state, also of a job that never ran
    Cancel,       // job, name. A final state, like Fail
    Signal,       // job, name. A counter has reached zero: it ends like a job that never ran
    WaitBegin,    // job = the one awaited
    WaitEnd,      // job = the one awaited
    SwitchStack,  // job = the stack left, value = the one entered, where 0 is the thread's own
    SleepBegin,
    SleepEnd,
    ScopeBegin,  // name; job = 0, or the job whose captures are being destroyed
    ScopeEnd,    // the same
    Frame,       // value = the program's number for it + 1, or 0
    FrameEnd,
    CountDown,  // job. A counter was signalled, and may not have reached zero yet; or Cancel stopped a job from
                // starting

    // The remaining kinds come from the profiler itself, not from the scheduler. Their `job` field is not a job's id.
    Blocked,        // value = nanoseconds since the previous event during which the thread was blocked
    Preempted,      // the same, for the time during which it was preempted
    Plot,           // name, job = the bits of a double
    Note,           // value = its size in bytes
    NoteText,       // untimed, after a note: job and value = its next 16 bytes, the first in the lowest bits
    Read,           // name, job = the first item, value = the number of items, or 0 for all
    Write,          // the same
    LockWaitBegin,  // name, value = the lock's number
    LockWaitEnd,    // the same for this and the next two
    LockAcquire,
    LockRelease,
    Lost,        // events were lost between the previous event and this one
    HandOver,    // name, job = the item's number. CHIKA_SIGNAL
    AwaitBegin,  // the same for this and the next. CHIKA_AWAIT
    AwaitEnd,
};

constexpr EventKind kLastEventKind = EventKind::AwaitEnd;

enum class ThreadRole : uint8_t { Other, Main, Worker, Background };

constexpr bool IsTimed(EventKind kind) {
    return kind != EventKind::Dependency && kind != EventKind::Parent && kind != EventKind::NoteText;
}

constexpr bool IsAboutJob(EventKind kind) {
    return kind <= EventKind::WaitEnd || kind == EventKind::CountDown;
}

enum class QueueKind : uint8_t {
    Local,
    Injection,
    MainThread,
    WorkerOnly,
    High,
    Low,
    Direct,
    Background,
    AttachedThread
};
enum class JobKind : uint8_t { Plain, Loop, Counter };

// In place of a JobTarget, for a job that was sent to an attached thread.
constexpr uint8_t kAttachedTarget = 4;

// Flags that may be ORed into a SubmitValue.
constexpr uint64_t kHasAutoGrain = uint64_t{1} << 32;  // a loop whose ranges the scheduler chooses
constexpr uint64_t kIsGraphNode = uint64_t{1} << 33;   // it is submitted once its prerequisites have ended
constexpr uint64_t kIsFork = uint64_t{1} << 34;        // a loop whose chunks are the callables of a ParallelInvoke

// `target` and `priority` are the values of JobTarget and JobPriority.
constexpr uint64_t SubmitValue(QueueKind queue, JobKind kind, uint8_t target, uint8_t priority) {
    return static_cast<uint64_t>(queue) | static_cast<uint64_t>(kind) << 8 | uint64_t{target} << 16 |
           uint64_t{priority} << 24;
}

}  // namespace chika::profiler::detail
