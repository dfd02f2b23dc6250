#pragma once

#include <chika/trace/frames.hpp>

namespace chika::trace::detail {

// A wait that has lasted this long, and ten median frames, is taken for a hang.
constexpr int64_t kShortestHangNs = 50'000'000;

struct FrameList {
    explicit FrameList(const Trace& trace);

    int64_t MedianNs() const { return typical.range.DurationNs(); }
    bool IsHitch(TimeRange frame) const { return frame.DurationNs() - MedianNs() > MedianNs() / 2; }
    // The place of the frame that holds that time, or kNone.
    uint32_t FrameAt(int64_t timeNs) const;

    std::vector<TimeRange> all;
    std::vector<uint64_t> numbers;
    size_t median = 0;  // of `all`
    // What the frames are compared with: their median, or for a window the median of the whole capture.
    struct {
        const Trace* trace = nullptr;
        TimeRange range;
        uint64_t number = 0;
    } typical;
    bool lastIsOpen = false;
};

// The hitches among those frames, in no order. Each lists its frames by their places there, counted from `firstPlace`.
std::vector<Hitch> HitchesAmong(const Trace& trace, std::span<const TimeRange> frames, size_t firstPlace);

std::vector<HeldBy> SumHoldSteps(const Trace& trace, std::span<const HoldStep> chain);

}  // namespace chika::trace::detail
