// The parts of the timeline's picture.
#pragma once

#include "draw/timeline.hpp"

namespace chika::viewer {

void DrawLane(const View& view, const Layout& layout, const Band& lane, TimelinePicture& picture);
void DrawArrows(const View& view, const Layout& layout, Layer& layer);
void DrawStealsInFlight(const View& view, const Layout& layout, Layer& layer);
void DrawRuler(const View& view, const Layout& layout, TimelinePicture& picture);
// Each column's mean solid, and its peak above that in a lighter shade.
void DrawGauge(std::span<const Gauge::Column> columns, float fullScale, Rect rect, Colour colour, Layer& layer);

// Enough for the font's widest digits, without knowing the font.
inline float WidthOfFigures(std::string_view text, float em) {
    return static_cast<float>(text.size()) * em * 0.56F;
}

}  // namespace chika::viewer
