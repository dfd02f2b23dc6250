#pragma once

#include "model/summary_tree.hpp"

namespace chika::viewer {

// The last two are drawn in place of any longer neighbour, so that zooming out never hides them.
enum class SliceState : uint8_t { Completed, Unfinished, Scope, Summary, Wait, LockWait, Sleep, Cancelled, Failed };

std::vector<SliceState> StatesOfSlices(const Trace& trace);

// Neighbouring slices of one row that are drawn as one. `slice` is the one that represents them: a failed or cancelled
// slice if there is one, and otherwise the longest.
struct Cluster {
    int64_t startNs = 0;
    int64_t endNs = 0;
    float coveredNs = 0;
    float sliceNs = 0;
    uint32_t count = 0;
    SliceIndex slice = kNone;
    NameIndex name = 0;
    SliceState state = SliceState::Completed;

    void Append(const Cluster& later) {
        endNs = later.endNs;
        coveredNs += later.coveredNs;
        count += later.count;
        const SliceState alarm = std::max(state, SliceState::Sleep);
        const SliceState laterAlarm = std::max(later.state, SliceState::Sleep);
        if (laterAlarm < alarm || (laterAlarm == alarm && later.sliceNs <= sliceNs)) return;
        sliceNs = later.sliceNs;
        slice = later.slice;
        name = later.name;
        state = later.state;
    }
};

struct RowSlices {
    const Slice* slices = nullptr;
    const SliceState* states = nullptr;
    std::vector<SliceIndex> indices;

    size_t size() const { return indices.size(); }
    Cluster operator[](size_t place) const {
#ifdef __GNUC__
        // A row is read in order, but its slices lie too far apart for the processor to prefetch them by itself.
        if (place + 8 < indices.size()) __builtin_prefetch(&slices[indices[place + 8]]);
#endif
        const SliceIndex index = indices[place];
        const Slice& slice = slices[index];
        const auto lengthNs = static_cast<float>(slice.DurationNs());
        return {slice.startNs, slice.endNs, lengthNs, lengthNs, 1, index, slice.name, states[index]};
    }
};

struct Row {
    SummaryTree<RowSlices> tree;
    int64_t longestNs = 0;
};

// By thread, then by depth. They point into the trace and the states.
using SliceRows = std::vector<std::vector<Row>>;

// `slices` is in rising order.
SliceRows ArrangeInRows(const Trace& trace, std::span<const SliceState> states, std::span<const SliceIndex> slices);

}  // namespace chika::viewer
