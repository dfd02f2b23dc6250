#pragma once

#include <chika/trace/analysis.hpp>

#include <string_view>

namespace chika::trace {

// Returns the completely recorded frames, without the pauses between them. Other functions identify a frame by its
// index in this list. A last frame that never ended is included if it looks like a hang: when the recording stops, it
// has run for at least 50 ms and at least ten times the median.
std::vector<TimeRange> Frames(const Trace& trace);

// Returns the number that the tools show for each of those frames. That is the number given to FrameMark, or else a
// count from 0.
std::vector<uint64_t> FrameNumbers(const Trace& trace);

// Returns an index into Frames(trace). `choice` is a frame's number, or "worst". If there is no such frame, this throws
// a TraceError that says which frames there are.
size_t ChooseFrame(const Trace& trace, std::string_view choice);

// The time that the frame's thread spent in Wait for jobs of one name, including any time in which it ran jobs while it
// waited.
struct FrameWait {
    NameIndex name = 0;
    uint64_t count = 0;
    int64_t waitedNs = 0;
};

// Compares one name's self time in a frame with its self time in the median frame.
struct NameDifference {
    NameIndex name = 0;  // kNone: the frame's thread outside any job, scope or wait
    int64_t ownNs = 0;
    int64_t medianOwnNs = 0;
    uint64_t count = 0;
    uint64_t medianCount = 0;
    // Whether the name is on the frame's HoldChain. Work that is not on it may have grown only because a longer frame
    // overlaps more of that work.
    bool holdsFrame = false;

    int64_t ChangeNs() const { return ownNs - medianOwnNs; }
};

enum class HoldReason : uint8_t {
    Running,
    Blocked,
    Preempted,
    ThreadBusy,  // the thread ran this job while another was ready
    Lock,
    Waiting,  // for a counter's signal, for a hand-over that has no signal, or for a job that never ended
    OwnCode,  // a thread ran code outside any job or scope
    WakeUp,
    Scheduling,
};

// One step of the chain that determined when a frame ended. See HoldChain.
struct HoldStep {
    TimeRange range;
    ThreadIndex thread = 0;
    SliceIndex slice = kNone;  // the innermost slice during this step
    JobIndex ready = kNone;    // the job that was kept waiting, or the one whose end the thread had awaited
    HoldReason reason = HoldReason::Running;
};

// The sum of all steps that share a name and a reason.
struct HeldBy {
    std::string name;
    int64_t ns = 0;
    HoldReason reason = HoldReason::Running;
    std::string other{};  // in the longest step: the job that was ready, if one was, or the lock's holder
    ThreadIndex thread = 0;
};

// Returns the chain of work and waits that determined when the frame ended. It is found by walking back from the
// frame's end, and at each wait following whatever finished last. The steps are in order of time, and cover the frame
// without gaps.
std::vector<HoldStep> HoldChain(const Trace& trace, TimeRange frame);

// The slow frames that share one cause. A frame is slow if it exceeds the trace's frameBudgetNs or, if there is no
// budget, 1.5 times the median.
struct Hitch {
    std::string cause;
    std::vector<size_t> frames;  // indices into Frames(trace)
    int64_t lostNs = 0;          // the total time over the budget, or over the median if there is no budget
    bool byProgram = true;       // false if the cause is preemption, a slow wake-up or the scheduler
};

// Returns the hitches, sorted by lostNs with the largest first.
std::vector<Hitch> Hitches(const Trace& trace);

// Says in one sentence what determined that frame's length. It quotes names from the trace.
std::string FrameSentence(const Trace& trace, size_t frame);

// A job of that name must end within `limitNs` of being scheduled. A scope must end within `limitNs` of its start.
struct Deadline {
    std::string name;
    int64_t limitNs = 0;
};

struct DeadlineReport {
    Deadline deadline;
    uint64_t runs = 0;
    uint64_t missed = 0;
    TimeRange worst{};
    std::string cause{};  // a clause that says what delayed the worst run
};

// Looks at the runs that end in that range.
DeadlineReport CheckDeadline(const Trace& trace, const Deadline& deadline, TimeRange range);

struct FrameAnalysis {
    size_t frame = 0;              // the frame's number, as in FrameNumbers
    Analysis analysis;             // its critical path is the one that ends the frame
    std::vector<FrameWait> waits;  // the longest first
    size_t medianFrame = 0;        // the median frame's number
    int64_t medianNs = 0;
    // Sorted by increase, except that large increases on the frame's HoldChain come first.
    std::vector<NameDifference> differences;
    std::vector<HeldBy> heldBy{};  // the longest first; they add up to the frame's time
};

// Throws std::out_of_range if there is no such frame.
FrameAnalysis AnalyzeFrame(const Trace& trace, size_t frame);

}  // namespace chika::trace
