#pragma once

#include "draw/layer.hpp"
#include "state/view.hpp"

namespace chika::viewer {

// Letters are lower than their line, so text can be read in a row of this height.
inline constexpr float kLowestTextEms = 0.79F;

// A horizontal part of the timeline.
struct Band {
    enum Kind : uint8_t { Title, Frames, HeldBy, QueueDepth, ActiveThreads, Lane, Track, Plot };

    Kind kind = Lane;
    size_t side = 0;
    ThreadIndex thread = kNone;  // or which of the tracks or plots
    // When there is little room, rows whose slices are too short to see at this zoom are drawn thin, and only the first
    // few thin rows are drawn at all. A hidden lane has no rows and no height.
    uint32_t fullRows = 0;
    uint32_t thinRows = 0;
    float top = 0;
    float bottom = 0;
    float markHeight = 0;  // the room for marks above the rows
    float rowHeight = 0;
    bool isShrunk = false;  // only its top row is drawn, so that all lanes fit
    bool isNamed = true;    // false for some of the lanes that are lower than a line of text
    bool isPinned = false;  // it stays where it is while the others scroll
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

    bool IsVisible(const Band& band) const {
        return band.bottom > std::max(band.top, band.isPinned ? plot.top : scrollTop) && band.top < plot.bottom;
    }
    const Band* LaneOf(size_t side, ThreadIndex thread) const;
    const Band* BandAt(float y) const;
    // The rectangle spans the whole plot. A row that is not drawn gets the rectangle of the lane's last row. The part
    // that has scrolled under the pinned bands is cut off.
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
    float thinHeight = 0;
    float scrollTop = 0;  // where the pinned bands end and the scrolling ones appear
    float contentHeight = 0;
    float scrollY = 0;
    std::vector<Band> bands;
    std::array<std::vector<uint32_t>, 2> bandOfThread;
};

// A thread that is no worker runs its jobs inside a wait, so its top row alone would hide them. When its lane is
// shrunk, the jobs of its second row are drawn over the wait.
bool ShowsJobsOverWaits(const Run& run, const Band& lane);
bool IsJobInWait(const Trace& trace, SliceIndex index);

// The height in which every row would fit at any zoom.
float NaturalHeight(const View& view, float em);
float GutterWidth(const View& view, float em);

// Keeps the view's scroll position within the lanes, and scrolls to the selection if the view has asked for that.
void SettleScroll(View& view, const Layout& layout);

}  // namespace chika::viewer
