#include <chika/trace/detail/assemble.hpp>

namespace chika::trace::detail {
namespace {

using IndexPairs = std::vector<IndexLists::Pair>;

void LinkSlices(Trace& trace) {
    IndexPairs pairs;
    pairs.reserve(trace.slices.size());
    for (SliceIndex index = 0; index < trace.slices.size(); ++index) {
        const Slice& slice = trace.slices[index];
        if (slice.kind != SliceKind::Job) continue;
        pairs.emplace_back(slice.job, index);
        Job& job = trace.jobs[slice.job];
        if (job.firstSlice == kNone || slice.startNs < trace.StartNs(job)) job.firstSlice = index;
        if (slice.endNs > job.finishNs) {
            job.lastSlice = index;
            job.finishNs = slice.endNs;
        }
    }
    trace.jobSlices = IndexLists(trace.jobs.size(), pairs);

    for (JobIndex index = 0; index < trace.jobs.size(); ++index) {
        Job& job = trace.jobs[index];
        if (job.outcome != JobOutcome::Completed) continue;
        int64_t stillParked = 0;
        for (const SliceIndex slice : trace.jobSlices[index]) {
            stillParked += (trace.slices[slice].parked ? 1 : 0) - (trace.slices[slice].resumes != kNone ? 1 : 0);
        }
        // Where events were dropped, the stretch that resumed may be among them.
        const Slice* last = job.lastSlice == kNone ? nullptr : &trace.slices[job.lastSlice];
        if (last == nullptr || last->cutEnd || last->parked || (stillParked > 0 && trace.droppedEvents == 0)) {
            job.outcome = JobOutcome::Unfinished;
        }
    }
}

// Propagates finish times upwards from the jobs that have no children. A job that this never reaches is in a cycle of
// parents, so its parent is removed.
void LinkChildren(Trace& trace) {
    std::vector<uint32_t> childrenLeft(trace.jobs.size());
    for (const Job& job : trace.jobs) {
        if (job.parent != kNone) ++childrenLeft[job.parent];
    }
    for (JobIndex leaf = 0; leaf < trace.jobs.size(); ++leaf) {
        for (JobIndex index = leaf; childrenLeft[index] == 0; index = trace.jobs[index].parent) {
            childrenLeft[index] = kNone;
            const Job& child = trace.jobs[index];
            if (child.parent == kNone) break;
            Job& parent = trace.jobs[child.parent];
            parent.finishNs = std::max(parent.finishNs, child.finishNs);
            if (child.outcome == JobOutcome::Unfinished && parent.outcome == JobOutcome::Completed) {
                parent.outcome = JobOutcome::Unfinished;
            }
            --childrenLeft[child.parent];
        }
    }
    IndexPairs pairs;
    for (JobIndex index = 0; index < trace.jobs.size(); ++index) {
        Job& job = trace.jobs[index];
        if (childrenLeft[index] != kNone) job.parent = kNone;
        if (job.parent != kNone) pairs.emplace_back(job.parent, index);
    }
    trace.children = IndexLists(trace.jobs.size(), pairs);
}

void LinkDependencies(Trace& trace, std::vector<Dependency> dependencies) {
    std::erase_if(dependencies, [](const Dependency& each) { return each.producer == each.consumer; });
    // The dependencies arrive almost sorted, which suits a merge sort.
    std::stable_sort(dependencies.begin(), dependencies.end());
    dependencies.erase(std::unique(dependencies.begin(), dependencies.end()), dependencies.end());
    IndexPairs pairs;
    pairs.reserve(dependencies.size());
    for (const auto& [producer, consumer] : dependencies) pairs.emplace_back(producer, consumer);
    trace.dependents = IndexLists(trace.jobs.size(), pairs);
    for (auto& [owner, item] : pairs) std::swap(owner, item);
    trace.prerequisites = IndexLists(trace.jobs.size(), pairs);
}

void MeasureRanges(Trace& trace) {
    TimeRange activity{INT64_MAX, 0};
    const auto include = [&](int64_t timeNs) {
        if (timeNs != kNoTime) activity = {std::min(activity.startNs, timeNs), std::max(activity.endNs, timeNs)};
    };
    for (const Slice& slice : trace.slices) {
        trace.durationNs = std::max(trace.durationNs, slice.endNs);
        if (slice.kind == SliceKind::Sleep) continue;
        include(slice.startNs);
        include(slice.endNs);
    }
    for (const Job& job : trace.jobs) {
        include(job.submitNs);
        include(job.readyNs);
    }
    for (const AsyncSpan& span : trace.asyncSpans) {
        include(span.range.startNs);
        include(span.range.endNs);
    }
    for (const Access& access : trace.accesses) include(access.timeNs);
    for (const int64_t mark : trace.frameMarks) include(mark);
    for (const int64_t mark : trace.frameEnds) include(mark);

    trace.activity = {std::min(activity.startNs, activity.endNs), activity.endNs};
    trace.durationNs = std::max(trace.durationNs, activity.endNs);
    const TimeRange whole{0, trace.durationNs};
    trace.complete = trace.complete.Within(whole);
    for (Thread& thread : trace.threads) thread.life = thread.life.Within(whole);
}

}  // namespace

void LinkJobs(Trace& trace, std::vector<Dependency> dependencies) {
    std::sort(trace.frameMarks.begin(), trace.frameMarks.end());
    std::sort(trace.frameEnds.begin(), trace.frameEnds.end());
    std::ranges::stable_sort(trace.steals, {}, [](const Steal& steal) { return std::pair(steal.timeNs, steal.thief); });
    LinkSlices(trace);
    LinkChildren(trace);
    LinkDependencies(trace, std::move(dependencies));
    MeasureRanges(trace);
}

}  // namespace chika::trace::detail
