// A recorded run as plain data. Everything refers to everything else by index, and kNone is no such thing.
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
// Times are nanoseconds from the start of the trace, and this one was not recorded.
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
    // Empty, never negative, if the two do not meet.
    TimeRange Within(TimeRange other) const {
        const int64_t start = std::max<int64_t>(startNs, other.startNs);
        return {start, std::max<int64_t>(start, std::min<int64_t>(endNs, other.endNs))};
    }
    bool operator==(const TimeRange&) const = default;
};

// In a trace that marks no jobs, the outermost slices are the jobs and those inside them are scopes.
// A summary is another tool's row that only repeats the time of other slices. An await is a CHIKA_AWAIT.
enum class SliceKind : uint8_t { Job, Scope, Wait, Sleep, LockWait, Summary, Await };

// Where in the program's source a job or a scope was given its name.
struct SourcePlace {
    std::string file;
    uint32_t line = 0;
};

// A stretch of time on one thread. A loop has one for each chunk, and a parked job one for each stretch that it ran.
struct Slice {
    int64_t startNs = 0;
    int64_t endNs = 0;
    NameIndex name = 0;
    ThreadIndex thread = 0;
    JobIndex job = kNone;    // of a scope or a wait for a lock: the job around it; of a wait: the job awaited
    uint32_t chunk = kNone;  // of a loop: the first chunk that ran in it, or the first item if the grain is automatic
    uint32_t count = 1;      // how many chunks or items ran in it
    uint32_t place = kNone;  // in Trace::places; of a job, only its first slice has one
    SliceIndex enclosing = kNone;
    SliceIndex resumes = kNone;  // the stretch before it was parked
    uint32_t arguments = kNone;  // in Trace::arguments
    uint16_t depth = 0;
    SliceKind kind = SliceKind::Job;
    bool parked : 1 = false;    // it ends because its stack was parked; the innermost wait in it says what for
    bool cutStart : 1 = false;  // it began before the record does
    bool cutEnd : 1 = false;
    bool neverRan : 1 = false;          // it only marks where a cancelled job or a counter ended
    bool destroysCaptures : 1 = false;  // a scope in which those of `job` are destroyed, once it and its children ended
    LockIndex lock = kNone;             // the one awaited

    int64_t DurationNs() const { return endNs - startNs; }
};

enum class ThreadRole : uint8_t { Other, Main, Worker, Background };

// Blocked: the thread gave up the processor, as for a disk or a mutex. Preempted: the processor was taken from it.
enum class CpuState : uint8_t { Running, Blocked, Preempted };

// Its length is measured. Where it lay between two events is not, so it is put just before the second.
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
    // The same by depth. Those of one row are in order and do not overlap.
    std::vector<std::vector<SliceIndex>> rows;
    std::vector<TimeOffCpu> offCpu{};  // in order, and apart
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
    ThreadIndex readyThread = kNone;  // whose queue, if it is a local one
    SliceIndex firstSlice = kNone;    // the one that starts first; none if the job has not started
    SliceIndex lastSlice = kNone;     // the one that ends last
    uint32_t number = 0;              // what the file calls it
    JobOutcome outcome = JobOutcome::Completed;
    JobKind kind = JobKind::Plain;
    JobTarget target = JobTarget::AnyWorker;
    JobPriority priority = JobPriority::Normal;
    JobQueue queue = JobQueue::Unknown;
    bool submitUnknown = false;  // it was scheduled before the record, so its prerequisites and its parent are missing
    bool hasAutoGrain = false;   // a loop whose ranges the scheduler chose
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
    ThreadIndex thread = kNone;         // that took it; none if that was before the record
    ThreadIndex releaseThread = kNone;  // none if it was still held at the end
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

// One thread waited, by the program's own means, for another to hand something over.
struct ThreadLink {
    TimeRange wait;
    int64_t signalNs = 0;  // not after the wait's end
    NameIndex name = 0;    // of the mark, or of the scope that was blocked
    ThreadIndex waiter = 0;
    ThreadIndex signaller = 0;
    // There are no marks. The waiter went on just after the other thread had finished something, time after time.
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

// Another tool's span that belongs to no thread, such as a network request. It is no work.
struct AsyncSpan {
    TimeRange range;
    NameIndex name = 0;
};

// One of the `args` that another tool gave a slice. Nested keys are joined with dots, as in "data.url".
struct Argument {
    NameIndex key = 0;
    std::string value;
};

// A list of indices for each index, stored end to end.
class IndexLists {
public:
    using Pair = std::pair<uint32_t, uint32_t>;

    IndexLists() = default;
    // Each pair is an owner, below `owners`, and an item of its list. Items keep their order.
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
    std::vector<std::string> names{"(unnamed)"};  // valid UTF-8, as all text here is, but with any control characters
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

    // If it is set, the hitches are the frames that take longer than this, and not those far above the median.
    int64_t frameBudgetNs = 0;

    bool isWindow = false;    // it holds only `complete` of a longer capture
    MedianFrame medianFrame;  // only of a window

    bool fromProfiler = false;  // false for another tool's trace, which knows nothing of queues, waits or sleeps
    int64_t durationNs = 0;
    TimeRange activity;  // from the first to the last thing that happened, sleeps aside
    uint64_t droppedEvents = 0;
    TimeRange complete{0, INT64_MAX};  // where no thread has lost an event
    bool cutOff = false;               // the file ends before the trace does
    uint64_t unusableEvents = 0;       // of slices, skipped because a time or a beginning was missing
    int64_t shortenedNs = 0;           // taken off slices that overlapped without nesting
    std::vector<std::pair<std::string, uint64_t>> statistics;
    std::vector<std::string> warnings;  // what the reader skipped or mended

    std::vector<NameIndex> locks;  // the name of each
    IndexLists holdsOfLock;        // for each lock
    // Each of these is by time.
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
    // From ready to started, or kNoTime if either is unknown.
    int64_t QueueWaitNs(const Job& job) const;
    // The innermost slice on that thread that holds that time, ends included.
    SliceIndex SliceAt(ThreadIndex thread, int64_t timeNs) const;
    // The main thread or a worker; in another tool's trace, a thread with any slice that is no summary.
    bool RunsJobs(const Thread& thread) const;
    // Whose code ran there: the job's name, or else the scope's, or else the thread's.
    const std::string& NameAt(ThreadIndex thread, int64_t timeNs) const;
    const std::string& HolderOf(const LockHold& hold) const;
    std::span<const ThreadLink> LinksOf(ThreadIndex waiter) const;
    // Where that job or scope was named, or null if the trace does not say.
    const SourcePlace* PlaceOf(const Slice& slice) const;
};

}  // namespace chika::trace
