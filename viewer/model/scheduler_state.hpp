// Reconstructs the scheduler's state at any moment of a recorded run. Each query takes logarithmic time.
#pragma once

#include <array>
#include <optional>

#include "model/gauge.hpp"

namespace chika::viewer {

// When each job was in one queue, or waited for its prerequisites.
class JobIntervals {
public:
    struct Interval {
        int64_t startNs;
        int64_t endNs;  // the job is gone by then
        JobIndex job;

        void Append(const Interval& later) { endNs = std::max(endNs, later.endNs); }
    };

    JobIntervals() = default;
    explicit JobIntervals(std::vector<Interval> intervals);

    bool WasUsed() const { return !m_ends.empty(); }
    size_t CountAt(int64_t timeNs) const;
    // Returns up to `limit` of the jobs that are there at that time, with the oldest first.
    std::vector<JobIndex> JobsAt(int64_t timeNs, size_t limit) const;
    std::span<const Interval> All() const { return m_tree.GetLeaves(); }
    std::span<const int64_t> Ends() const { return m_ends; }

private:
    SummaryTree<std::vector<Interval>> m_tree;
    std::vector<int64_t> m_ends;
};

struct Counters {
    uint64_t submitted = 0;
    uint64_t completed = 0;
    uint64_t failed = 0;
    uint64_t cancelled = 0;
    uint64_t steals = 0;
};

enum class Direction : int8_t { Back = -1, Forward = 1 };

// Suspended: it has started, but is parked, between chunks, or has children left.
enum class JobPhase : uint8_t { NotScheduled, Blocked, Queued, Running, Suspended, Ended };

JobPhase PhaseAt(const Trace& trace, JobIndex index, int64_t timeNs);
// The innermost slice that has begun and has not ended, or kNone.
SliceIndex SliceRunningAt(const Trace& trace, ThreadIndex thread, int64_t timeNs);

class SchedulerState {
public:
    // The queues that belong to no one thread.
    static constexpr std::array kSharedQueues{JobQueue::High,          JobQueue::Injection, JobQueue::MainThread,
                                              JobQueue::WorkerOnly,    JobQueue::Low,       JobQueue::Background,
                                              JobQueue::AttachedThread};

    explicit SchedulerState(const Trace& trace);

    // A stolen job moves from its victim's queue to the thief's.
    const JobIntervals& QueueOf(ThreadIndex thread) const { return m_queues[kSharedQueues.size() + thread]; }
    const JobIntervals& SharedQueue(size_t place) const { return m_queues[place]; }
    const JobIntervals& Blocked() const { return m_blocked; }
    const Gauge& QueueDepth() const { return m_queueDepth; }
    const Gauge& ActiveThreads() const { return m_activeThreads; }

    Counters CountersAt(int64_t timeNs) const;
    // The nearest other time at which a slice begins or ends, or a job is scheduled, queued or stolen.
    std::optional<int64_t> EventFrom(int64_t timeNs, Direction direction) const;

private:
    const Trace& m_trace;
    std::vector<JobIntervals> m_queues;
    JobIntervals m_blocked;
    Gauge m_queueDepth;
    Gauge m_activeThreads;
    std::vector<int64_t> m_submitted;
    std::array<std::vector<int64_t>, 4> m_ended;  // by outcome
};

}  // namespace chika::viewer
