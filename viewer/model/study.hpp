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

    bool operator==(const Extent&) const = default;
};

struct Study {
    explicit Study(const Extent& extent);

    bool ofFrame;
    FrameAnalysis findings;  // only `analysis`, unless it is of a frame
    std::vector<Advice> advice;
    Highlight path;
};

struct SpeedupPoint {
    uint32_t threads;
    double speedup;
};

// At 1, 2, 4 ... 64 threads, leaving out the pauses between frames. Empty if the extent holds no work.
std::vector<SpeedupPoint> PredictSpeedups(const Extent& extent);

}  // namespace chika::viewer
