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

// Goes through one thread's part of `range` in order of time. Calls `enter` and `leave` with each slice that reaches
// into it, and `pass` with each stretch between two edges and the innermost slice there, or kNone.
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

// Calls `pass(part, state)` for each part of `stretch`.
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

// Where the stretch was first begun, if it continues one that was parked.
inline SliceIndex FirstStretchOf(const Trace& trace, SliceIndex index) {
    while (trace.slices[index].resumes != kNone) index = trace.slices[index].resumes;
    return index;
}

// Of the job around it, if there is one.
inline NameIndex OwnerName(const Trace& trace, const Slice& slice) {
    return slice.job == kNone ? slice.name : trace.jobs[slice.job].name;
}

inline constexpr auto kIgnoreSlice = [](SliceIndex) {};
inline constexpr auto kIgnoreStretch = [](TimeRange, SliceIndex) {};

}  // namespace chika::trace::detail
