#pragma once

#include "draw/layer.hpp"
#include "state/view.hpp"

namespace chika::viewer {

Layer DrawHistogram(const Histogram& histogram, size_t sideCount, Rect rect, float em);
size_t BinAt(Rect rect, float x);

// The predicted speedup of each run that has one.
Layer DrawSpeedups(const View& view, Rect rect, float em);

}  // namespace chika::viewer
