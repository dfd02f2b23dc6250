#pragma once

#include "analysis/frame_list.hpp"

namespace chika::trace::detail {

// Returns a range of at most `most` frames from the middle of `range`: enough for a median, but quick to simulate many
// times. Returns `range` itself if it holds no frames.
inline TimeRange TypicalFramesOf(const Trace& trace, TimeRange range, size_t most) {
    std::vector<TimeRange> frames = Frames(trace);
    std::erase_if(frames, [&](TimeRange frame) { return frame.Within(range) != frame; });
    if (frames.empty()) return range;
    // The first frame of a capture is often the first of the program, with cold caches and threads that start.
    const size_t first =
        std::max<size_t>((frames.size() - std::min(most, frames.size())) / 2, frames.size() > 2 ? 1 : 0);
    return {frames[first].startNs, frames[std::min(first + most, frames.size()) - 1].endNs};
}

}  // namespace chika::trace::detail
