#pragma once

#include <chika/trace/advice.hpp>
#include <chika/trace/frames.hpp>

#include <memory>

#include "model/highlight.hpp"

namespace chika::viewer {

// The part of a run that tables and figures describe.
struct Extent {
    std::shared_ptr<const Run> run;
    TimeRange range;
    std::optional<size_t> frame;  // if the range is one

    // The frames that lie wholly inside the range.
    std::span<const TimeRange> Frames() const;
    // The median of those frames, or 0 if there are none.
    int64_t MedianFrameNs() const;
    // The slices that overlap the range, in no particular order.
    std::vector<SliceIndex> Slices() const;
    // Whether the range reaches into a hang, where a prediction would mean nothing.
    bool HasStalled() const;
    bool operator==(const Extent&) const = default;
};

// Unless the extent is a frame, only `analysis` is filled in.
FrameAnalysis FiguresOf(const Extent& extent);

// What the Summary tab says about an extent.
struct Findings {
    explicit Findings(const Extent& extent);

    bool ofFrame;
    FrameAnalysis figures;
    std::vector<Advice> advice;
    Highlight path;
    std::string headline;         // the stall, or what held this frame or the slowest in the range
    std::vector<HoldStep> chain;  // of a frame
    size_t frames = 0;
    int64_t medianFrameNs = 0;
};

struct ComparedFigure {
    std::string_view name;
    int64_t firstNs;
    int64_t otherNs;
};

// If both runs have frames, the figures are those of one average frame.
std::vector<ComparedFigure> CompareRuns(const Findings& first, const Findings& other);

struct SpeedupPoint {
    uint32_t threads;
    double speedup;
    std::string pickUp{};  // as in Prediction
};

// At 1, 2, 4 ... 64 threads, leaving out the pauses between frames. Empty if the extent holds no work, or a hang.
std::vector<SpeedupPoint> PredictSpeedups(const Extent& extent);

}  // namespace chika::viewer
