#pragma once

#include <chika/trace/trace.hpp>

namespace chika::trace::detail {

inline bool IsWork(const Slice& slice) {
    return slice.kind == SliceKind::Job || slice.kind == SliceKind::Scope;
}

// A wait for a lock or for another thread's hand-over. It is part of the job or scope around it, as blocked time.
inline bool IsBlockedWait(const Slice& slice) {
    return slice.kind == SliceKind::LockWait || slice.kind == SliceKind::Await;
}

// Walks through one thread's part of `range` in order of time. It calls `enter` and `leave` for each slice that
// overlaps the range. For each interval between two slice boundaries, it calls `pass` with the interval and the
// innermost slice there, or kNone.
template <class Enter, class Leave, class Pass>
void Sweep(const Trace& trace, ThreadIndex threadIndex, TimeRange range, Enter&& enter, Leave&& leave, Pass&& pass) {
    const Thread& thread = trace.threads[threadIndex];
    const std::vector<Slice>& slices = trace.slices;
    const auto first = std::partition_point(slices.begin() + thread.firstSlice, slices.begin() + thread.endSlice,
                                            [&](const Slice& slice) { return slice.startNs < range.startNs; });
    auto next = static_cast<SliceIndex>(first - slices.begin());

    std::vector<SliceIndex> open;
    for (SliceIndex index = next == thread.firstSlice ? kNone : next - 1; index != kNone;) {
        if (slices[index].endNs > range.startNs) open.push_back(index);
        index = slices[index].enclosing;
    }
    std::reverse(open.begin(), open.end());
    for (const SliceIndex index : open) enter(index);

    int64_t nowNs = range.startNs;
    const auto passUntil = [&](int64_t timeNs) {
        timeNs = std::min(timeNs, range.endNs);
        if (timeNs > nowNs) pass(TimeRange{std::exchange(nowNs, timeNs), timeNs}, open.empty() ? kNone : open.back());
    };
    const auto leaveUpTo = [&](SliceIndex enclosing) {
        for (; !open.empty() && open.back() != enclosing; open.pop_back()) {
            passUntil(slices[open.back()].endNs);
            leave(open.back());
        }
    };
    for (; next < thread.endSlice && slices[next].startNs <= range.endNs; ++next) {
        if (slices[next].startNs == range.endNs && slices[next].endNs > range.endNs) break;
        leaveUpTo(slices[next].enclosing);
        passUntil(slices[next].startNs);
        open.push_back(next);
        enter(next);
    }
    leaveUpTo(kNone);
    passUntil(range.endNs);
}

// Splits `stretch` wherever the thread's CpuState changes, and calls `pass(part, state)` for each part.
template <class Pass>
void SplitByCpuState(const Thread& thread, TimeRange stretch, Pass&& pass) {
    auto off = std::ranges::upper_bound(thread.offCpu, stretch.startNs, {},
                                        [](const TimeOffCpu& each) { return each.range.endNs; });
    for (; off != thread.offCpu.end() && off->range.startNs < stretch.endNs; ++off) {
        const TimeRange part = off->range.Within(stretch);
        if (part.startNs > stretch.startNs) pass(TimeRange{stretch.startNs, part.startNs}, CpuState::Running);
        if (part.DurationNs() > 0) pass(part, off->state);
        stretch.startNs = part.endNs;
    }
    if (stretch.DurationNs() > 0) pass(stretch, CpuState::Running);
}

// If the slice resumes one that was parked, returns the first slice of that chain. Otherwise returns the slice itself.
inline SliceIndex FirstStretchOf(const Trace& trace, SliceIndex index) {
    while (trace.slices[index].resumes != kNone) index = trace.slices[index].resumes;
    return index;
}

// Returns the name of the slice's job if it has one, and otherwise the slice's own name.
inline NameIndex OwnerName(const Trace& trace, const Slice& slice) {
    return slice.job == kNone ? slice.name : trace.jobs[slice.job].name;
}

inline constexpr auto kIgnoreSlice = [](SliceIndex) {};
inline constexpr auto kIgnoreStretch = [](TimeRange, SliceIndex) {};

}  // namespace chika::trace::detail
