// The strips above the timeline, which show more than is in view.
#pragma once

#include "draw/layer.hpp"
#include "state/view.hpp"

namespace chika::viewer {

// All of a long capture by time: its slowest frames, and the part that is loaded.
Layer DrawCaptureStrip(const Run& run, Rect rect);
// The start of the slowest frame at or beside that pixel, or just the time there if there are no frames.
int64_t CaptureTimeAt(const LongCapture& capture, Rect rect, float x);

// Draws a bar for each frame of the first run, a tick for each frame of the second, and a line for the budget. Where
// bars share a pixel, the tallest is drawn.
Layer DrawFrameStrip(const View& view, Rect rect, float em);
// The slowest frame at or beside that pixel.
std::optional<size_t> FrameAt(const View& view, Rect rect, float em, float x);

// How busy the threads were, where jobs failed, and what part is in view.
Layer DrawOverview(const View& view, Rect rect);
double OverviewTimeAt(const View& view, Rect rect, float x);

}  // namespace chika::viewer
