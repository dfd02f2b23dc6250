// The parts of the timeline's picture.
#pragma once

#include "draw/timeline.hpp"

namespace chika::viewer {

void DrawLane(const View& view, const Layout& layout, const Band& lane, TimelinePicture& picture);
void DrawTrack(const View& view, const Layout& layout, const Band& band, TimelinePicture& picture);
void DrawPlot(const View& view, const Layout& layout, const Band& band, TimelinePicture& picture);
void DrawTimesOffCpu(const View& view, const Layout& layout, const Band& lane, Layer& layer);
// Draws the chain that held the frame in its own band, and also as a line through the lanes.
void DrawHoldChain(const View& view, const Layout& layout, const Band& band, TimelinePicture& picture);
void DrawArrows(const View& view, const Layout& layout, Layer& layer);
void DrawStealsInFlight(const View& view, const Layout& layout, Layer& layer);
void DrawRuler(const View& view, const Layout& layout, TimelinePicture& picture);
// Draws each column's mean in a solid colour, and its peak above that in a lighter shade.
void DrawGauge(std::span<const Gauge::Column> columns, float fullScale, Rect rect, Colour colour, Layer& layer);

inline Rect GutterRect(const Layout& layout, float top, float bottom) {
    return {layout.area.left + layout.em * 0.5F, top, layout.plot.left - layout.em * 0.4F, bottom};
}

// Estimates the width of a text without knowing the font. It is enough for the widest digits of common fonts.
inline float WidthOfFigures(std::string_view text, float em) {
    return static_cast<float>(text.size()) * em * 0.56F;
}

}  // namespace chika::viewer
