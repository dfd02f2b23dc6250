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
    // Says why a prediction for the range would mislead. It is empty if it would not.
    std::string WhyUnpredictable() const;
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
    // One sentence on the hang if there is one, and otherwise on what held the slowest frame in the range.
    std::string headline;
    std::string disturbance;      // set if other programs took so much of the processor that there is no advice
    std::vector<HoldStep> chain;  // what held the frame, if the extent is one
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

// Predicts the speedup on 1, 2, 4 and so on up to 64 threads, leaving out the pauses between frames. The result is
// empty if the extent holds no work or cannot be predicted.
std::vector<SpeedupPoint> PredictSpeedups(const Extent& extent);

}  // namespace chika::viewer
