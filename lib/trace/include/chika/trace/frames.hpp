#pragma once

#include <chika/trace/analysis.hpp>

#include <string_view>

namespace chika::trace {

// The frames that were recorded whole, without their pauses. Other calls take a frame by its place here.
// The last is one that never ended, if it had run for 50 ms and ten times the median when the record stops.
std::vector<TimeRange> Frames(const Trace& trace);

// For each of those, the number that the tools show: the one given to FrameMark, or else counted from 0.
std::vector<uint64_t> FrameNumbers(const Trace& trace);

// Returns a place. `choice` is such a number or "worst". Throws TraceError, saying which frames there are, if it names
// none.
size_t ChooseFrame(const Trace& trace, std::string_view choice);

// The time that the frame's thread spent in Wait for jobs of one name, whether it helped or not.
struct FrameWait {
    NameIndex name = 0;
    uint64_t count = 0;
    int64_t waitedNs = 0;
};

// One name's own time in a frame and in the median frame.
struct NameDifference {
    NameIndex name = 0;  // kNone: the frame's thread outside any job, scope or wait
    int64_t ownNs = 0;
    int64_t medianOwnNs = 0;
    uint64_t count = 0;
    uint64_t medianCount = 0;
    // It is on the chain that held the frame. Other work may have grown only because a longer frame overlaps more of
    // it.
    bool holdsFrame = false;

    int64_t ChangeNs() const { return ownNs - medianOwnNs; }
};

enum class HoldReason : uint8_t {
    Running,
    Blocked,
    Preempted,
    ThreadBusy,  // with this job, while another was ready
    Lock,
    Waiting,  // for a counter's signal, for a hand-over that has no signal, or for a job that never ended
    OwnCode,  // a thread's, outside any job or scope
    WakeUp,
    Scheduling,
};

// A stretch of the chain that leads to the end of a frame.
struct HoldStep {
    TimeRange range;
    ThreadIndex thread = 0;
    SliceIndex slice = kNone;  // the innermost there
    JobIndex ready = kNone;    // the job that was kept waiting, or the one whose end the thread had awaited
    HoldReason reason = HoldReason::Running;
};

// The steps of one name and reason.
struct HeldBy {
    std::string name;
    int64_t ns = 0;
    HoldReason reason = HoldReason::Running;
    std::string other{};  // in the longest step: the job that was ready, if one was, or the lock's holder
    ThreadIndex thread = 0;
};

// What really came last, from the frame's start to its end without a gap.
std::vector<HoldStep> HoldChain(const Trace& trace, TimeRange frame);

// The frames that one thing made slow: those over the trace's frameBudgetNs, or else over 1.5 times the median.
struct Hitch {
    std::string cause;
    std::vector<size_t> frames;  // their places
    int64_t lostNs = 0;          // in all, over the budget or else over the median
    bool byProgram = true;       // not by preemption, a slow wake-up or the scheduler
};

// The most time lost comes first.
std::vector<Hitch> Hitches(const Trace& trace);

// What held that frame, in one sentence. It quotes names from the trace.
std::string FrameSentence(const Trace& trace, size_t frame);

// A job of that name must end within that time of being scheduled, or a scope within that time of its start.
struct Deadline {
    std::string name;
    int64_t limitNs = 0;
};

struct DeadlineReport {
    Deadline deadline;
    uint64_t runs = 0;
    uint64_t missed = 0;
    TimeRange worst{};
    std::string cause{};  // what held the worst run, as a clause
};

// Looks at the runs that end in that range.
DeadlineReport CheckDeadline(const Trace& trace, const Deadline& deadline, TimeRange range);

struct FrameAnalysis {
    size_t frame = 0;              // its number
    Analysis analysis;             // its critical path is the one that ends the frame
    std::vector<FrameWait> waits;  // the longest first
    size_t medianFrame = 0;        // its number
    int64_t medianNs = 0;
    std::vector<NameDifference> differences;  // by rise, but first the large ones that hold the frame
    std::vector<HeldBy> heldBy{};             // the longest first; they add up to the frame's time
};

// Throws std::out_of_range if there is no such frame.
FrameAnalysis AnalyzeFrame(const Trace& trace, size_t frame);

}  // namespace chika::trace
