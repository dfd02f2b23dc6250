#include "model/scheduler_state.hpp"

#include <functional>
#include <unordered_map>

namespace chika::viewer {
namespace {

// A job that never started stays in its queue until after the end of the trace.
int64_t LeavesQueueNs(const Trace& trace, const Job& job) {
    return job.firstSlice == kNone ? trace.durationNs + 1 : trace.StartNs(job);
}

size_t FirstQueueOf(const Job& job) {
    const auto shared = std::ranges::find(SchedulerState::kSharedQueues, job.queue);
    if (shared != SchedulerState::kSharedQueues.end())
        return static_cast<size_t>(shared - SchedulerState::kSharedQueues.begin());
    return job.readyThread == kNone ? 1 : SchedulerState::kSharedQueues.size() + job.readyThread;
}

std::vector<JobIntervals> QueuesOf(const Trace& trace) {
    std::vector<std::vector<JobIntervals::Interval>> intervals(SchedulerState::kSharedQueues.size() +
                                                               trace.threads.size());
    struct Place {
        size_t queue;
        int64_t sinceNs;
    };
    const auto leave = [&](JobIndex job, Place place, int64_t timeNs) {
        if (timeNs > place.sinceNs) intervals[place.queue].push_back({place.sinceNs, timeNs, job});
    };
    std::unordered_map<JobIndex, Place> stolen;
    for (const Steal& steal : trace.steals) {
        if (steal.job == kNone) continue;
        const Job& job = trace.jobs[steal.job];
        if (job.readyNs == kNoTime || steal.timeNs < job.readyNs || steal.timeNs > LeavesQueueNs(trace, job)) continue;
        Place& place = stolen.try_emplace(steal.job, Place{FirstQueueOf(job), job.readyNs}).first->second;
        leave(steal.job, place, steal.timeNs);
        place = {SchedulerState::kSharedQueues.size() + steal.thief, steal.timeNs};
    }
    for (JobIndex index = 0; index < trace.jobs.size(); ++index) {
        const Job& job = trace.jobs[index];
        if (job.readyNs == kNoTime) continue;
        const auto moved = stolen.find(index);
        leave(index, moved == stolen.end() ? Place{FirstQueueOf(job), job.readyNs} : moved->second,
              LeavesQueueNs(trace, job));
    }
    std::vector<JobIntervals> queues;
    queues.reserve(intervals.size());
    for (auto& each : intervals) queues.emplace_back(std::move(each));
    return queues;
}

JobIntervals BlockedJobsOf(const Trace& trace) {
    std::vector<JobIntervals::Interval> intervals;
    for (JobIndex index = 0; index < trace.jobs.size(); ++index) {
        const Job& job = trace.jobs[index];
        if (job.submitNs == kNoTime || job.kind == JobKind::Counter) continue;
        const int64_t untilNs = job.readyNs == kNoTime ? LeavesQueueNs(trace, job) : job.readyNs;
        if (untilNs > job.submitNs) intervals.push_back({job.submitNs, untilNs, index});
    }
    return JobIntervals(std::move(intervals));
}

Gauge DepthOf(std::span<const JobIntervals> queues) {
    std::vector<int64_t> rises;
    std::vector<int64_t> falls;
    for (const JobIntervals& queue : queues) {
        for (const JobIntervals::Interval& interval : queue.All()) rises.push_back(interval.startNs);
        falls.insert(falls.end(), queue.Ends().begin(), queue.Ends().end());
    }
    return Gauge::Counting(std::move(rises), std::move(falls));
}

// A thread is active while its innermost slice is work, so only a slice that differs from the one around it counts.
Gauge ActiveThreadsOf(const Trace& trace) {
    const auto works = [](const Slice& slice) {
        return slice.kind == SliceKind::Job || slice.kind == SliceKind::Scope;
    };
    std::vector<int64_t> rises;
    std::vector<int64_t> falls;
    for (const Slice& slice : trace.slices) {
        const bool around = slice.enclosing != kNone && works(trace.slices[slice.enclosing]);
        if (works(slice) == around || (slice.neverRan && !around && slice.kind == SliceKind::Job)) continue;
        rises.push_back(around ? slice.endNs : slice.startNs);
        falls.push_back(around ? slice.startNs : slice.endNs);
    }
    return Gauge::Counting(std::move(rises), std::move(falls));
}

template <class Items, class TimeOf = std::identity>
size_t CountUpTo(const Items& items, int64_t timeNs, TimeOf timeOf = {}) {
    return static_cast<size_t>(std::ranges::upper_bound(items, timeNs, {}, timeOf) - items.begin());
}

}  // namespace

JobIntervals::JobIntervals(std::vector<Interval> intervals) {
    std::ranges::stable_sort(intervals, {}, &Interval::startNs);
    m_ends.reserve(intervals.size());
    for (const Interval& interval : intervals) m_ends.push_back(interval.endNs);
    std::stable_sort(m_ends.begin(), m_ends.end());
    m_tree = SummaryTree(std::move(intervals));
}

size_t JobIntervals::CountAt(int64_t timeNs) const {
    return CountUpTo(All(), timeNs, &Interval::startNs) - CountUpTo(m_ends, timeNs);
}

std::vector<JobIndex> JobIntervals::JobsAt(int64_t timeNs, size_t limit) const {
    std::vector<JobIndex> jobs;
    // The range is reversed on purpose. It finds the intervals that start by `timeNs` and end after it.
    m_tree.Walk({timeNs + 1, timeNs}, -1, [&](const Interval& interval) {
        if (jobs.size() < limit) jobs.push_back(interval.job);
        return jobs.size() < limit;
    });
    return jobs;
}

SliceIndex SliceRunningAt(const Trace& trace, ThreadIndex thread, int64_t timeNs) {
    SliceIndex index = trace.SliceAt(thread, timeNs);
    while (index != kNone && (trace.slices[index].endNs == timeNs || trace.slices[index].neverRan)) {
        index = trace.slices[index].enclosing;
    }
    return index;
}

JobPhase PhaseAt(const Trace& trace, JobIndex index, int64_t timeNs) {
    const Job& job = trace.jobs[index];
    if (timeNs < LeavesQueueNs(trace, job)) {
        if (job.readyNs != kNoTime && timeNs >= job.readyNs) return JobPhase::Queued;
        return job.submitNs != kNoTime && timeNs >= job.submitNs ? JobPhase::Blocked : JobPhase::NotScheduled;
    }
    if (timeNs >= job.finishNs && job.outcome != JobOutcome::Unfinished) return JobPhase::Ended;
    // A loop may have a million chunks, so look at each thread that ran some, not at each chunk.
    for (std::span<const SliceIndex> rest = trace.jobSlices[index]; !rest.empty();) {
        const ThreadIndex thread = trace.slices[rest.front()].thread;
        for (SliceIndex at = SliceRunningAt(trace, thread, timeNs); at != kNone; at = trace.slices[at].enclosing) {
            if (trace.slices[at].kind == SliceKind::Job && trace.slices[at].job == index) return JobPhase::Running;
        }
        rest = {std::ranges::lower_bound(rest, trace.threads[thread].endSlice), rest.end()};
    }
    return JobPhase::Suspended;
}

SchedulerState::SchedulerState(const Trace& trace)
    : m_trace(trace),
      m_queues(QueuesOf(trace)),
      m_blocked(BlockedJobsOf(trace)),
      m_queueDepth(DepthOf(m_queues)),
      m_activeThreads(ActiveThreadsOf(trace)) {
    m_submitted.reserve(trace.jobs.size());
    for (const Job& job : trace.jobs) {
        m_submitted.push_back(job.submitNs == kNoTime ? trace.StartNs(job) : job.submitNs);
        m_ended[static_cast<size_t>(job.outcome)].push_back(job.finishNs);
    }
    std::stable_sort(m_submitted.begin(), m_submitted.end());
    for (std::vector<int64_t>& times : m_ended) std::stable_sort(times.begin(), times.end());
}

Counters SchedulerState::CountersAt(int64_t timeNs) const {
    const auto ended = [&](JobOutcome outcome) { return CountUpTo(m_ended[static_cast<size_t>(outcome)], timeNs); };
    return {CountUpTo(m_submitted, timeNs), ended(JobOutcome::Completed), ended(JobOutcome::Failed),
            ended(JobOutcome::Cancelled), CountUpTo(m_trace.steals, timeNs, &Steal::timeNs)};
}

std::optional<int64_t> SchedulerState::EventFrom(int64_t timeNs, Direction direction) const {
    const bool forward = direction == Direction::Forward;
    std::optional<int64_t> nearest;
    const auto consider = [&](const auto& items, auto timeOf) {
        const size_t passed = CountUpTo(items, forward ? timeNs : timeNs - 1, timeOf);
        if (passed == (forward ? items.size() : 0)) return;
        const int64_t eventNs = std::invoke(timeOf, items[forward ? passed : passed - 1]);
        if (eventNs != kNoTime && (!nearest || (forward ? eventNs < *nearest : eventNs > *nearest))) nearest = eventNs;
    };
    for (const Thread& thread : m_trace.threads) {
        for (const std::vector<SliceIndex>& row : thread.rows) {
            consider(row, [&](SliceIndex slice) { return m_trace.slices[slice].startNs; });
            consider(row, [&](SliceIndex slice) { return m_trace.slices[slice].endNs; });
        }
    }
    for (const JobIntervals& queue : m_queues) consider(queue.All(), &JobIntervals::Interval::startNs);
    consider(m_submitted, std::identity{});
    consider(m_trace.steals, &Steal::timeNs);
    return nearest;
}

}  // namespace chika::viewer
