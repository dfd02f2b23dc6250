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

    // The whole frames in it, by which two runs are compared.
    std::span<const TimeRange> Frames() const;
    bool operator==(const Extent&) const = default;
};

struct Findings {
    explicit Findings(const Extent& extent);

    bool ofFrame;
    FrameAnalysis figures;  // only `analysis`, unless it is of a frame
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

// For each frame, if both have frames.
std::vector<ComparedFigure> CompareRuns(const Findings& first, const Findings& other);

struct SpeedupPoint {
    uint32_t threads;
    double speedup;
    std::string pickUp{};  // as in Prediction
};

// At 1, 2, 4 ... 64 threads, leaving out the pauses between frames. Empty if the extent holds no work, or a hang.
std::vector<SpeedupPoint> PredictSpeedups(const Extent& extent);

}  // namespace chika::viewer
