#pragma once

#include <chika/trace/frames.hpp>

namespace chika::trace::detail {

// A wait counts as a hang once it has lasted this long, and also ten times as long as the median frame.
constexpr int64_t kShortestHangNs = 50'000'000;

struct FrameList {
    explicit FrameList(const Trace& trace);

    int64_t MedianNs() const { return typical.range.DurationNs(); }
    bool IsHitch(TimeRange frame) const {
        return frame.DurationNs() - AllowedNs() > (budgetNs > 0 ? 0 : MedianNs() / 2);
    }
    // The time that a hitch takes beyond this counts as lost.
    int64_t AllowedNs() const { return budgetNs > 0 ? budgetNs : MedianNs(); }
    // Returns the index of the frame that contains that time, or kNone.
    uint32_t FrameAt(int64_t timeNs) const;

    std::vector<TimeRange> all;
    std::vector<uint64_t> numbers;
    size_t median = 0;  // an index into `all`
    // What the frames are compared with: their median, or for a window the median of the whole capture.
    struct {
        const Trace* trace = nullptr;
        TimeRange range;
        uint64_t number = 0;
    } typical;
    int64_t budgetNs = 0;
    bool lastIsOpen = false;
};

// Returns the hitches among those frames, unsorted. Each frame is identified by its index in `frames` plus
// `firstPlace`.
std::vector<Hitch> HitchesAmong(const Trace& trace, std::span<const TimeRange> frames, size_t firstPlace);

// The chain that leads to the end of that range on that thread.
std::vector<HoldStep> HoldChain(const Trace& trace, TimeRange range, ThreadIndex thread);
// Describes the part in a clause, such as: "Physics" ran for 3 ms of it.
std::string ClauseFor(const Trace& trace, const HeldBy& part);
std::vector<HeldBy> SumHoldSteps(const Trace& trace, std::span<const HoldStep> chain);

}  // namespace chika::trace::detail
