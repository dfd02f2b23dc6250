#include "reading/draft.hpp"

#include <chika/trace/detail/text.hpp>

#include <tuple>

namespace chika::trace::detail {
namespace {

SliceIndex BoundSlice(const Trace& trace, const FlowPoint& point) {
    if (!point.bindsToNext) return trace.SliceAt(point.thread, point.timeNs);
    const Thread& thread = trace.threads[point.thread];
    const auto end = trace.slices.begin() + thread.endSlice;
    const auto next = std::partition_point(trace.slices.begin() + thread.firstSlice, end,
                                           [&](const Slice& slice) { return slice.startNs < point.timeNs; });
    return next == end ? kNone : static_cast<SliceIndex>(next - trace.slices.begin());
}

struct FlowEnd {
    int64_t timeNs;
    SliceIndex slice;  // of the job around the point
};

SliceIndex JobSliceAround(const Trace& trace, SliceIndex index) {
    while (index != kNone && trace.slices[index].kind != SliceKind::Job) index = trace.slices[index].enclosing;
    return index;
}

void AddLink(Draft& draft, FlowEnd from, FlowEnd to) {
    const Slice& producer = draft.trace.slices[from.slice];
    const Slice& consumer = draft.trace.slices[to.slice];
    if (producer.job == consumer.job) return;
    draft.dependencies.push_back({producer.job, consumer.job});

    // Other tools also draw a flow from the place where a task was posted, and the posting slice may keep running
    // beside the task. Such a flow is taken as the task's submission.
    if (draft.trace.fromProfiler || from.timeNs > consumer.startNs || producer.endNs <= consumer.startNs) return;
    Job& job = draft.trace.jobs[consumer.job];
    if (from.timeNs <= job.submitNs) return;
    job.scheduledBy = producer.job;
    job.submitNs = from.timeNs;
    job.submitThread = producer.thread;
}

}  // namespace

void BindFlows(Draft& draft) {
    struct BoundPoint {
        uint64_t flow;
        FlowEnd end;
        FlowPoint::Role role;
    };
    // Bound in the file's order, which is mostly that of time, so that the searches stay in the cache.
    std::vector<BoundPoint> points;
    points.reserve(draft.flowPoints.size());
    for (const FlowPoint& point : draft.flowPoints) {
        const SliceIndex slice = JobSliceAround(draft.trace, BoundSlice(draft.trace, point));
        points.push_back({point.flow, {point.timeNs, slice}, point.role});
    }
    draft.flowPoints = std::vector<FlowPoint>();
    // An id may be used again once its flow has ended.
    std::sort(points.begin(), points.end(), [](const BoundPoint& a, const BoundPoint& b) {
        return std::tie(a.flow, a.end.timeNs, a.role, a.end.slice) <
               std::tie(b.flow, b.end.timeNs, b.role, b.end.slice);
    });

    uint64_t loose = 0;
    const BoundPoint* source = nullptr;
    for (const BoundPoint& point : points) {
        if (source != nullptr && source->flow != point.flow) source = nullptr;
        if (point.role != FlowPoint::Role::Start) {
            if (source != nullptr && source->end.slice != kNone && point.end.slice != kNone) {
                AddLink(draft, source->end, point.end);
            } else {
                ++loose;
            }
        }
        if (point.role != FlowPoint::Role::End) source = &point;
    }
    if (loose != 0) {
        draft.trace.warnings.push_back("skipped " + FormatCount(loose, "flow") +
                                       " with no start, or no slice at an end");
    }
}

}  // namespace chika::trace::detail
