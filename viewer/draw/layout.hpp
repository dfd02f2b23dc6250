#pragma once

#include "draw/layer.hpp"
#include "state/view.hpp"

namespace chika::viewer {

// A horizontal part of the timeline.
struct Band {
    enum Kind : uint8_t { Title, Frames, HeldBy, QueueDepth, ActiveThreads, Lane, Track, Plot };

    Kind kind = Lane;
    size_t side = 0;
    ThreadIndex thread = kNone;  // or which of the tracks or plots
    // Where room is short, rows too fine for this zoom are thin, and only the first few of those are drawn.
    uint32_t fullRows = 0;
    uint32_t thinRows = 0;
    float top = 0;
    float bottom = 0;
};

// Where everything on the timeline goes.
struct Layout {
    Layout(const View& view, Rect whole, float fontHeight);

    float X(double axisNs) const;
    float X(size_t side, int64_t runNs) const { return X(static_cast<double>(runNs + offsetsNs[side])); }
    double TimeAt(float x) const { return shown.startNs + (x - plot.left) * nsPerPixel; }
    // In the run's own time.
    TimeRange TimesBetween(size_t side, float left, float right) const;
    TimeRange ShownOf(size_t side) const { return TimesBetween(side, plot.left, plot.right); }

    bool IsVisible(const Band& band) const { return band.bottom > plot.top && band.top < plot.bottom; }
    const Band* LaneOf(size_t side, ThreadIndex thread) const;
    const Band* BandAt(float y) const;
    // Across the plot. A row that is not drawn is where the lane's last one is.
    Rect RowRect(const Band& lane, uint32_t depth) const;
    Rect SliceRect(size_t side, const Slice& slice) const;
    float MaximumScroll() const { return std::max(contentHeight - plot.Height(), 0.0F); }
    // Empty if everything fits.
    Rect ScrollThumb() const;

    float em;  // the height of the font
    Rect area;
    Rect ruler;
    Rect plot;  // the gutter with the names is to its left
    Interval shown;
    double nsPerPixel;
    std::array<int64_t, 2> offsetsNs;
    float markHeight;
    float thinHeight = 0;
    float rowHeight = 0;
    float contentHeight = 0;
    float scrollY = 0;
    std::vector<Band> bands;
    std::array<std::vector<uint32_t>, 2> bandOfThread;
};

// The height in which every row would fit at any zoom.
float NaturalHeight(const View& view, float em);
float GutterWidth(const View& view, float em);

// Keeps the view's scroll position within the lanes, and meets its request to show the selection.
void SettleScroll(View& view, const Layout& layout);

}  // namespace chika::viewer
