#include "model/slice_rows.hpp"

namespace chika::viewer {
namespace {

SliceState StateOfSlice(const Trace& trace, const Slice& slice) {
    switch (slice.kind) {
        case SliceKind::Scope: return SliceState::Scope;
        case SliceKind::Await:
        case SliceKind::Wait: return SliceState::Wait;
        case SliceKind::Sleep: return SliceState::Sleep;
        case SliceKind::LockWait: return SliceState::LockWait;
        case SliceKind::Summary: return SliceState::Summary;
        case SliceKind::Job: break;
    }
    switch (trace.jobs[slice.job].outcome) {
        case JobOutcome::Unfinished: return SliceState::Unfinished;
        case JobOutcome::Failed: return SliceState::Failed;
        case JobOutcome::Cancelled: return SliceState::Cancelled;
        case JobOutcome::Completed: break;
    }
    return SliceState::Completed;
}

}  // namespace

std::vector<SliceState> StatesOfSlices(const Trace& trace) {
    std::vector<SliceState> states;
    states.reserve(trace.slices.size());
    for (const Slice& slice : trace.slices) states.push_back(StateOfSlice(trace, slice));
    return states;
}

SliceRows ArrangeInRows(const Trace& trace, std::span<const SliceState> states, std::span<const SliceIndex> slices) {
    SliceRows rows(trace.threads.size());
    auto next = slices.begin();
    for (ThreadIndex thread = 0; thread < trace.threads.size(); ++thread) {
        std::vector<std::vector<SliceIndex>> byDepth(trace.threads[thread].rows.size());
        rows[thread].resize(byDepth.size());
        for (; next != slices.end() && *next < trace.threads[thread].endSlice; ++next) {
            const Slice& slice = trace.slices[*next];
            byDepth[slice.depth].push_back(*next);
            int64_t& longestNs = rows[thread][slice.depth].longestNs;
            longestNs = std::max(longestNs, slice.DurationNs());
        }
        for (size_t depth = 0; depth < byDepth.size(); ++depth) {
            rows[thread][depth].tree =
                SummaryTree(RowSlices{trace.slices.data(), states.data(), std::move(byDepth[depth])});
        }
    }
    return rows;
}

}  // namespace chika::viewer
