// A recorded run as plain data. Its parts refer to each other by index, and the index kNone means "none".
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace chika::trace {

using NameIndex = uint32_t;
using ThreadIndex = uint32_t;
using SliceIndex = uint32_t;
using JobIndex = uint32_t;
using LockIndex = uint32_t;

inline constexpr uint32_t kNone = UINT32_MAX;
// Times are in nanoseconds from the start of the trace. kNoTime stands for a time that was not recorded.
inline constexpr int64_t kNoTime = INT64_MIN;

// Input that cannot be used. The message is meant for the user.
class TraceError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

struct TimeRange {
    int64_t startNs = 0;
    int64_t endNs = 0;

    int64_t DurationNs() const { return endNs - startNs; }
    bool Contains(int64_t timeNs) const { return startNs <= timeNs && timeNs <= endNs; }
    // Returns the intersection of the two ranges. If they do not overlap, its duration is 0, never negative.
    TimeRange Within(TimeRange other) const {
        const int64_t start = std::max<int64_t>(startNs, other.startNs);
        return {start, std::max<int64_t>(start, std::min<int64_t>(endNs, other.endNs))};
    }
    bool operator==(const TimeRange&) const = default;
};

// In a trace that does not mark its jobs, the outermost slices count as jobs and those inside them as scopes. A Summary
// is a slice from another tool that only repeats the time of other slices, such as a total. An Await is a CHIKA_AWAIT.
enum class SliceKind : uint8_t { Job, Scope, Wait, Sleep, LockWait, Summary, Await };

// Where in the program's source a job or a scope was given its name.
struct SourcePlace {
    std::string file;
    uint32_t line = 0;
};

// An interval of time on one thread. A loop has a slice for each chunk, or batch of chunks. A job that was parked has a
// slice for each interval in which it ran.
struct Slice {
    int64_t startNs = 0;
    int64_t endNs = 0;
    NameIndex name = 0;
    ThreadIndex thread = 0;
    JobIndex job = kNone;    // for a scope or a lock wait, the enclosing job; for a Wait, the job awaited
    uint32_t chunk = kNone;  // of a loop: the first chunk that ran in it, or the first item if the grain is automatic
    uint32_t count = 1;      // how many chunks or items ran in it
    uint32_t place = kNone;  // index into Trace::places; a job has one only in its first slice
    SliceIndex enclosing = kNone;
    SliceIndex resumes = kNone;  // if it resumes after being parked, the slice that it continues
    uint32_t arguments = kNone;  // index into Trace::arguments
    uint16_t depth = 0;
    SliceKind kind = SliceKind::Job;
    bool parked : 1 = false;    // it ends because its stack was parked; the innermost wait in it says what for
    bool cutStart : 1 = false;  // it began before the recording did
    bool cutEnd : 1 = false;
    bool neverRan : 1 = false;  // it only marks where a cancelled job or a counter ended
    // This is a scope in which the lambda captures of `job` are destroyed, after the job and its children have ended.
    bool destroysCaptures : 1 = false;
    LockIndex lock = kNone;  // for a lock wait, the lock

    int64_t DurationNs() const { return endNs - startNs; }
};

enum class ThreadRole : uint8_t { Other, Main, Worker, Background };

// Blocked: the thread gave up the processor, as for a disk or a mutex. Preempted: the processor was taken from it.
enum class CpuState : uint8_t { Running, Blocked, Preempted };

// An interval in which a thread was off the processor. Only its length is measured, not where it lay between two
// events, so it is placed just before the later event.
struct TimeOffCpu {
    TimeRange range;
    CpuState state = CpuState::Blocked;
};

struct Thread {
    std::string name;
    ThreadRole role = ThreadRole::Other;
    TimeRange life{0, INT64_MAX};
    // Its slices are those from firstSlice up to endSlice.
    SliceIndex firstSlice = 0;
    SliceIndex endSlice = 0;
    // The same slices, grouped by nesting depth. Within a row they are in order of time and do not overlap.
    std::vector<std::vector<SliceIndex>> rows;
    std::vector<TimeOffCpu> offCpu{};  // in order of time, without overlaps
    uint32_t id = 0;                   // the same in every window of a capture
};

enum class JobOutcome : uint8_t { Unfinished, Completed, Failed, Cancelled };
enum class JobKind : uint8_t { Plain, Loop, Counter };
enum class JobTarget : uint8_t { AnyWorker, MainThread, WorkerOnly, Background, AttachedThread };
enum class JobPriority : uint8_t { High, Normal, Low };
// Direct: the thread that ended its last prerequisite ran it at once.
enum class JobQueue : uint8_t {
    Local,
    Injection,
    MainThread,
    WorkerOnly,
    High,
    Low,
    Direct,
    Background,
    AttachedThread,
    Unknown
};

struct Job {
    int64_t submitNs = kNoTime;
    int64_t readyNs = kNoTime;   // when it entered `queue`
    int64_t finishNs = kNoTime;  // when it and its children had ended, or were last seen
    NameIndex name = 0;
    JobIndex parent = kNone;
    JobIndex scheduledBy = kNone;
    ThreadIndex submitThread = kNone;
    ThreadIndex readyThread = kNone;  // the thread that enqueued it, which owns the queue if that is a local one
    SliceIndex firstSlice = kNone;    // the one that starts first; none if the job has not started
    SliceIndex lastSlice = kNone;     // the one that ends last
    uint32_t number = 0;              // the job's number in the file
    JobOutcome outcome = JobOutcome::Completed;
    JobKind kind = JobKind::Plain;
    JobTarget target = JobTarget::AnyWorker;
    JobPriority priority = JobPriority::Normal;
    JobQueue queue = JobQueue::Unknown;
    // The job was scheduled before the recording began, so its prerequisites and its parent are unknown.
    bool submitUnknown = false;
    bool hasAutoGrain = false;  // a loop whose ranges the scheduler chose
    bool isGraphNode = false;
    bool isFork = false;  // a loop whose chunks are the callables of a ParallelInvoke
};

struct Steal {
    int64_t timeNs = 0;
    JobIndex job = kNone;
    ThreadIndex thief = 0;
    ThreadIndex victim = kNone;
};

// A signal to a counter, whether or not it was the last, or a Cancel that stopped a job from starting.
struct CounterSignal {
    int64_t timeNs = 0;
    JobIndex counter = kNone;
    ThreadIndex thread = 0;
};

struct LockHold {
    TimeRange range;
    LockIndex lock = 0;
    ThreadIndex thread = kNone;         // the thread that acquired it; kNone if that was before the recording
    ThreadIndex releaseThread = kNone;  // kNone if it was still held at the end
};

// A CHIKA_READS or CHIKA_WRITES.
struct Access {
    int64_t timeNs = 0;
    uint64_t begin = 0;
    uint64_t end = UINT64_MAX;
    NameIndex resource = 0;
    ThreadIndex thread = 0;
    bool writes = false;
};

// A CHIKA_SIGNAL, or the start of a CHIKA_AWAIT.
struct HandOver {
    int64_t timeNs = 0;
    uint64_t number = 0;
    NameIndex name = 0;
    ThreadIndex thread = 0;
    bool awaits = false;
};

// One thread waited for another to hand something over, through the program's own synchronisation, such as a condition
// variable.
struct ThreadLink {
    TimeRange wait;
    int64_t signalNs = 0;  // not after the wait's end
    NameIndex name = 0;    // the name given to CHIKA_AWAIT, or that of the scope that was blocked
    ThreadIndex waiter = 0;
    ThreadIndex signaller = 0;
    // The link was inferred from the timing, without CHIKA_SIGNAL and CHIKA_AWAIT: the waiter repeatedly continued just
    // after the other thread had finished something.
    bool isInferred = false;
};

struct Note {
    int64_t timeNs = 0;
    ThreadIndex thread = 0;
    NameIndex text = 0;
};

struct PlotPoint {
    int64_t timeNs = 0;
    double value = 0;
};

// A span from another tool that belongs to no thread, such as a network request. It does not count as work.
struct AsyncSpan {
    TimeRange range;
    NameIndex name = 0;
};

// One of the `args` that another tool gave a slice. Nested keys are joined with dots, as in "data.url".
struct Argument {
    NameIndex key = 0;
    std::string value;
};

// One list of indices for each owner, such as the children of each job. All the lists share one array.
class IndexLists {
public:
    using Pair = std::pair<uint32_t, uint32_t>;

    IndexLists() = default;
    // Each pair holds an owner's index, which must be less than `owners`, and an item for that owner's list. Items keep
    // their order.
    IndexLists(size_t owners, std::span<const Pair> pairs);

    std::span<const uint32_t> operator[](uint32_t owner) const {
        if (m_items.empty()) return {};
        return std::span(m_items).subspan(m_starts[owner], m_starts[owner + 1] - m_starts[owner]);
    }
    size_t ItemCount() const { return m_items.size(); }

private:
    std::vector<uint32_t> m_starts;
    std::vector<uint32_t> m_items;
};

struct Trace;

// The median frame of a long capture, which the frames of each of its windows are compared with.
struct MedianFrame {
    std::shared_ptr<const Trace> trace;  // a window that holds it
    TimeRange range;
    uint64_t number = 0;
};

struct Trace {
    // Like all text in a Trace, these are valid UTF-8, but they may contain control characters.
    std::vector<std::string> names{"(unnamed)"};
    std::vector<Thread> threads;
    std::vector<Slice> slices;  // by thread, then by start, with enclosing ones first; properly nested
    std::vector<Job> jobs;

    // For each job.
    IndexLists prerequisites;
    IndexLists dependents;
    IndexLists children;
    IndexLists jobSlices;
    std::map<JobIndex, NameIndex> errors;  // the text of a failed job's exception

    std::vector<Steal> steals;                 // by time
    std::vector<int64_t> frameMarks;           // by time
    std::vector<int64_t> frameEnds;            // by time: where a frame ends before the next mark, and a pause begins
    ThreadIndex frameThread = kNone;           // the one that marks frames
    std::map<int64_t, uint64_t> frameNumbers;  // by the time of the mark

    // If this is not 0, a hitch is a frame that takes longer than this. Otherwise it is a frame far above the median.
    int64_t frameBudgetNs = 0;

    bool isWindow = false;    // it is one window of a longer capture, and covers only `complete`
    MedianFrame medianFrame;  // set only in a window

    bool fromProfiler = false;  // false for another tool's trace, which knows nothing of queues, waits or sleeps
    int64_t durationNs = 0;
    TimeRange activity;  // from the first thing that happened to the last, not counting sleeps
    uint64_t droppedEvents = 0;
    TimeRange complete{0, INT64_MAX};  // where no thread has lost an event
    bool cutOff = false;               // the file ends before the trace does
    uint64_t unusableEvents = 0;       // slice events that were skipped because a time or a beginning was missing
    int64_t shortenedNs = 0;           // the time cut from slices that overlapped without nesting
    std::vector<std::pair<std::string, uint64_t>> statistics;
    std::vector<std::string> warnings;  // what the reader skipped or mended

    std::vector<NameIndex> locks;  // the name of each
    IndexLists holdsOfLock;        // for each lock
    // Each of these is sorted by time.
    std::vector<LockHold> lockHolds;
    std::vector<CounterSignal> signals;
    std::vector<Access> accesses;
    std::vector<HandOver> handOvers;
    std::vector<Note> notes;
    std::map<NameIndex, std::vector<PlotPoint>> plots;
    std::vector<AsyncSpan> asyncSpans;
    std::vector<std::vector<Argument>> arguments;
    std::vector<SourcePlace> places;
    std::vector<ThreadLink> links;  // by waiter, then by the end of the wait

    // kNoTime if it has not started.
    int64_t StartNs(const Job& job) const { return job.firstSlice == kNone ? kNoTime : slices[job.firstSlice].startNs; }
    // Returns the time from when the job became ready until it started, or kNoTime if either is unknown.
    int64_t QueueWaitNs(const Job& job) const;
    // Returns the innermost slice on that thread that contains that time, including its ends, or kNone.
    SliceIndex SliceAt(ThreadIndex thread, int64_t timeNs) const;
    // True for the main thread and the workers. In a trace from another tool, true for any thread that has a slice
    // other than a Summary.
    bool RunsJobs(const Thread& thread) const;
    // Returns the name of what ran on that thread at that time: the job, or else the scope, or else the thread itself.
    const std::string& NameAt(ThreadIndex thread, int64_t timeNs) const;
    const std::string& HolderOf(const LockHold& hold) const;
    std::span<const ThreadLink> LinksOf(ThreadIndex waiter) const;
    // Where that job or scope was named, or null if the trace does not say.
    const SourcePlace* PlaceOf(const Slice& slice) const;
};

}  // namespace chika::trace
