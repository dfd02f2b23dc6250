#pragma once

#include <chika/trace/frames.hpp>

namespace chika::trace::detail {

// A wait that has lasted this long, and ten median frames, is taken for a hang.
constexpr int64_t kShortestHangNs = 50'000'000;

struct FrameList {
    explicit FrameList(const Trace& trace);

    int64_t MedianNs() const { return all.empty() ? 0 : all[median].DurationNs(); }
    bool IsHitch(TimeRange frame) const { return frame.DurationNs() - MedianNs() > MedianNs() / 2; }
    // The number of the frame that holds that time, or kNone.
    uint32_t FrameAt(int64_t timeNs) const;

    std::vector<TimeRange> all;
    size_t median = 0;
    bool lastIsOpen = false;
};

std::vector<HeldBy> SumHoldSteps(const Trace& trace, std::span<const HoldStep> chain);

}  // namespace chika::trace::detail
