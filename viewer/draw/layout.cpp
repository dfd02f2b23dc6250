#include "draw/layout.hpp"

namespace chika::viewer {
namespace {

struct Density {
    float fullRowEms;  // a row whose longest slice is narrower is thin
    uint32_t mostThinRows;
    float thinRowEms;
    float gaugeEms;
};

// The timeline takes the first of these that fits. If none does, the lanes shrink or scroll. Saving every pixel is then
// pointless, so the last density keeps more rows than the one before it.
constexpr Density kDensities[] = {{0, 0, 0.25F, 2.4F},  {0.1F, 8, 0.25F, 2.2F},  {0.4F, 8, 0.25F, 2},
                                  {1, 8, 0.25F, 1.75F}, {2.5F, 8, 0.25F, 1.75F}, {2.5F, 3, 0.2F, 1.2F},
                                  {6, 8, 0.2F, 1.2F},   {6, 3, 0.2F, 1.2F},      {1, 3, 0.2F, 1.2F}};

float RulerHeight(float em) {
    return std::round(em * 1.6F);
}

float MarkHeight(float em) {
    return std::round(em * 0.55F);
}

float RoomiestRow(float em) {
    return std::round(em * 1.8F);
}

// The height of a band, without the full rows of a lane.
float FixedHeight(const Band& band, const Density& density, float em) {
    switch (band.kind) {
        case Band::Title: return std::round(em * 1.4F);
        case Band::HeldBy:
        case Band::Track:
        case Band::Frames: return std::round(em * 1.25F);
        case Band::Plot:
        case Band::QueueDepth:
        case Band::ActiveThreads: return std::round(em * density.gaugeEms);
        case Band::Lane: break;
    }
    if (band.fullRows == 0) return 0;
    return MarkHeight(em) + static_cast<float>(band.thinRows + 1) * std::round(em * density.thinRowEms);
}

Band LaneBand(const Side& side, size_t sideIndex, ThreadIndex thread, double fullRowNs, uint32_t mostThinRows) {
    const std::vector<Row>& rows = side.run->rows[thread];
    if (side.laneModes[thread] == LaneMode::Hidden) return {Band::Lane, sideIndex, thread, 0};
    if (side.laneModes[thread] == LaneMode::Folded || rows.empty()) return {Band::Lane, sideIndex, thread, 1};
    // A slice is no longer than the one around it, so rows only get finer downwards.
    // The main thread's jobs are all inside a wait, so the row below a wait is never thin.
    const bool waits = side.run->trace.threads[thread].role == ThreadRole::Main && rows.size() > 1;
    const auto thin = std::partition_point(rows.begin() + (waits ? 2 : 1), rows.end(), [&](const Row& row) {
        return static_cast<double>(row.longestNs) >= fullRowNs;
    });
    return {Band::Lane, sideIndex, thread, static_cast<uint32_t>(thin - rows.begin()),
            std::min(static_cast<uint32_t>(rows.end() - thin), mostThinRows)};
}

std::vector<Band> ListBands(const View& view, const Density& density, double nsPerEm) {
    std::vector<Band> bands;
    for (size_t index = 0; index < view.SideCount(); ++index) {
        const Side& side = view.sides[index];
        if (view.SideCount() == 2) bands.push_back({Band::Title, index});
        if (!side.run->frames.empty()) bands.push_back({Band::Frames, index});
        if (view.FrameOf(index) && !side.run->isSimulated) bands.push_back({Band::HeldBy, index});
        // Beside a simulation, the room goes to the lanes. They are what is being compared.
        const bool hasCharts = !view.ShowsSimulation();
        if (hasCharts && side.run->trace.fromProfiler) bands.push_back({Band::QueueDepth, index});
        if (hasCharts) bands.push_back({Band::ActiveThreads, index});
        for (const ThreadIndex thread : side.run->lanes) {
            bands.push_back(LaneBand(side, index, thread, nsPerEm * density.fullRowEms, density.mostThinRows));
        }
        for (uint32_t track = 0; track < side.run->tracks.size(); ++track) bands.push_back({Band::Track, index, track});
        for (uint32_t plot = 0; hasCharts && plot < side.run->plots.size(); ++plot)
            bands.push_back({Band::Plot, index, plot});
    }
    return bands;
}

float HeightOf(const Band& band) {
    return band.bottom - band.top;
}

// Chooses the rows of each lane, and gives each band its height, with its top at 0. Returns whether they all fit.
bool SizeBands(const View& view, Layout& layout) {
    const float em = layout.em;
    const Density* density = nullptr;
    float evenShare = 0;
    for (const Density& each : kDensities) {
        density = &each;
        layout.bands = ListBands(view, each, layout.nsPerPixel * em);
        float fixedHeight = 0;
        float fullRows = 0;
        for (const Band& band : layout.bands) {
            fixedHeight += FixedHeight(band, each, em);
            fullRows += static_cast<float>(band.fullRows);
        }
        evenShare = std::floor((layout.plot.Height() - fixedHeight) / std::max(fullRows, 1.0F));
        if (evenShare >= em * 1.2F) break;
    }
    layout.thinHeight = std::round(em * density->thinRowEms);
    const float rowHeight = std::clamp(evenShare, std::round(em * 1.1F), RoomiestRow(em));
    for (Band& band : layout.bands) {
        band.bottom = FixedHeight(band, *density, em) + static_cast<float>(band.fullRows) * rowHeight;
        if (band.fullRows == 0) continue;
        band.markHeight = MarkHeight(em);
        band.rowHeight = rowHeight;
    }
    return evenShare >= rowHeight;
}

// Shares the room that the other bands leave among the lanes. The first lane of each run keeps its size.
void ShrinkLanes(const View& view, Layout& layout) {
    constexpr size_t kFewLanes = 8;
    const float em = layout.em;
    std::vector<Band*> lanes;
    float room = layout.plot.Height();
    for (Band& band : layout.bands) {
        const Side& side = view.sides[band.side];
        if (band.fullRows > 0 && band.thread != side.run->lanes[0] &&
            side.laneModes[band.thread] != LaneMode::Expanded) {
            lanes.push_back(&band);
        } else {
            room -= HeightOf(band);
        }
    }
    if (lanes.empty()) return;
    // A few lanes stay high enough to read, even if they then scroll. If a deep stack has taken all the room, shrinking
    // them would not help at all.
    const bool areFew = lanes.size() <= kFewLanes;
    if (areFew && room < 0) return;
    const float share = std::clamp(room / static_cast<float>(lanes.size()), std::round(areFew ? em : em / 5),
                                   MarkHeight(em) + RoomiestRow(em));
    const auto lanesForAName = static_cast<size_t>(std::ceil(em * kLowestTextEms / std::floor(share)));
    for (size_t place = 0; place < lanes.size(); ++place) {
        Band& lane = *lanes[place];
        lane.isShrunk = true;
        lane.fullRows = 1;
        lane.thinRows = 0;
        // Each lane is a whole number of pixels high, and together they fill the room.
        lane.bottom = std::floor(share * static_cast<float>(place + 1)) - std::floor(share * static_cast<float>(place));
        lane.markHeight = std::floor(share) >= MarkHeight(em) + em * 1.1F ? MarkHeight(em) : 0;
        lane.rowHeight = lane.bottom - lane.markHeight;
    }
    // A name needs the height of several low lanes, so the one in the middle of each group gets it.
    size_t inGroup = 0;
    for (size_t place = 0; place < lanes.size(); ++place) {
        if (place > 0 && lanes[place] != lanes[place - 1] + 1) inGroup = 0;
        lanes[place]->isNamed = false;
        if (++inGroup < lanesForAName) continue;
        lanes[place - lanesForAName / 2]->isNamed = true;
        inGroup = 0;
    }
}

// Pins the bands down to the first lane, which is the main thread's. If they would leave too little room to scroll in,
// fewer are pinned.
void PinBands(Layout& layout) {
    constexpr float kMostPinnedShare = 0.6F;
    for (Band& band : layout.bands) {
        if (layout.scrollTop + HeightOf(band) > layout.plot.top + layout.plot.Height() * kMostPinnedShare) return;
        band.isPinned = true;
        layout.scrollTop += HeightOf(band);
        if (band.kind == Band::Lane) return;
    }
}

// Unlike Layout::RowRect, this does not cut off what has scrolled out of sight.
Rect WholeRowRect(const Layout& layout, const Band& lane, uint32_t depth) {
    if (lane.fullRows == 0) return {layout.plot.left, lane.top, layout.plot.right, lane.top};
    depth = std::min(depth, lane.fullRows + lane.thinRows - 1);
    const uint32_t fullAbove = std::min(depth, lane.fullRows);
    const float top = lane.top + lane.markHeight + static_cast<float>(fullAbove) * lane.rowHeight +
                      static_cast<float>(depth - fullAbove) * layout.thinHeight;
    return {layout.plot.left, top, layout.plot.right,
            top + (depth < lane.fullRows ? lane.rowHeight : layout.thinHeight) - 1};
}

}  // namespace

bool ShowsJobsOverWaits(const Run& run, const Band& lane) {
    return lane.isShrunk && run.rows[lane.thread].size() > 1 &&
           run.trace.threads[lane.thread].role != ThreadRole::Worker;
}

bool IsJobInWait(const Trace& trace, SliceIndex index) {
    const Slice& slice = trace.slices[index];
    return slice.kind == SliceKind::Job && slice.enclosing != kNone &&
           trace.slices[slice.enclosing].kind == SliceKind::Wait;
}

float GutterWidth(const View& view, float em) {
    const size_t letters =
        std::max(view.sides[0].run->longestLaneLabel, view.sides[view.SideCount() - 1].run->longestLaneLabel);
    return std::round(em * std::clamp(static_cast<float>(letters) * 0.53F + 2, 10.0F, 17.0F));
}

float NaturalHeight(const View& view, float em) {
    float height = RulerHeight(em);
    for (const Band& band : ListBands(view, kDensities[0], 0)) {
        height += FixedHeight(band, kDensities[0], em) + static_cast<float>(band.fullRows) * RoomiestRow(em);
    }
    return height;
}

Layout::Layout(const View& view, Rect whole, float fontHeight)
    : em(fontHeight),
      area(whole),
      ruler{area.left + GutterWidth(view, em), area.top, std::max(area.right, area.left + GutterWidth(view, em) + 1),
            area.top + RulerHeight(em)},
      plot{ruler.left, ruler.bottom, ruler.right, std::max(area.bottom, ruler.bottom + 1)},
      shown(view.axis.Shown()),
      nsPerPixel(shown.LengthNs() / plot.Width()),
      offsetsNs{view.sides[0].offsetNs, view.sides[1].offsetNs},
      scrollTop(plot.top) {
    if (!SizeBands(view, *this) && view.shrinksLanes) ShrinkLanes(view, *this);
    PinBands(*this);
    for (const Band& band : bands) contentHeight += HeightOf(band);
    scrollY = std::round(std::clamp(view.scrollY, 0.0F, MaximumScroll()));

    for (size_t side = 0; side < view.SideCount(); ++side) {
        bandOfThread[side].resize(view.sides[side].run->trace.threads.size(), kNone);
    }
    float y = plot.top - scrollY;
    for (uint32_t index = 0; index < bands.size(); ++index) {
        Band& band = bands[index];
        const float height = HeightOf(band);
        band.top = band.isPinned ? y + scrollY : y;
        band.bottom = band.top + height;
        y += height;
        if (band.kind == Band::Lane) bandOfThread[band.side][band.thread] = index;
    }
}

// Far enough outside to be cut off, and near enough for a float and a rasteriser.
float Layout::X(double axisNs) const {
    return plot.left + static_cast<float>(std::clamp((axisNs - shown.startNs) / nsPerPixel, -1e5, 1e5));
}

TimeRange Layout::TimesBetween(size_t side, float left, float right) const {
    return {static_cast<int64_t>(std::floor(TimeAt(left))) - offsetsNs[side],
            static_cast<int64_t>(std::ceil(TimeAt(right))) - offsetsNs[side]};
}

const Band* Layout::LaneOf(size_t side, ThreadIndex thread) const {
    return thread == kNone || bandOfThread[side][thread] == kNone ? nullptr : &bands[bandOfThread[side][thread]];
}

const Band* Layout::BandAt(float y) const {
    const auto band = std::ranges::find_if(
        bands, [&](const Band& each) { return each.isPinned == (y < scrollTop) && y < each.bottom; });
    return band == bands.end() || y < plot.top || y >= plot.bottom ? nullptr : &*band;
}

Rect Layout::RowRect(const Band& lane, uint32_t depth) const {
    const Rect row = WholeRowRect(*this, lane, depth);
    if (lane.isPinned) return row;
    return {row.left, std::max(row.top, scrollTop), row.right, std::max(row.bottom, scrollTop)};
}

Rect Layout::SliceRect(size_t side, const Slice& slice) const {
    const Rect row = RowRect(*LaneOf(side, slice.thread), slice.depth);
    return {X(side, slice.startNs), row.top, X(side, slice.endNs), row.bottom};
}

Rect Layout::ScrollThumb() const {
    if (MaximumScroll() == 0) return {};
    const float room = plot.bottom - scrollTop;
    const float height = std::min(std::max(room * room / (room + MaximumScroll()), em * 2), room / 1.1F);
    const float top = scrollTop + (room - height) * scrollY / MaximumScroll();
    return {plot.right - std::round(em * 0.6F), top, plot.right, top + height};
}

void SettleScroll(View& view, const Layout& layout) {
    const Selection& selection = view.Selected();
    if (view.scrollToSelection && selection.slice != kNone) {
        const Slice& slice = view.sides[selection.side].run->trace.slices[selection.slice];
        const Band& lane = *layout.LaneOf(selection.side, slice.thread);
        const Rect rect = WholeRowRect(layout, lane, slice.depth);
        const float margin = std::min(layout.em, (layout.plot.bottom - layout.scrollTop) / 4);
        if (!lane.isPinned) {
            view.scrollY = layout.scrollY + std::min(rect.top - margin - layout.scrollTop, 0.0F) +
                           std::max(rect.bottom + margin - layout.plot.bottom, 0.0F);
        }
    }
    // Rows change height while the zoom glides.
    if (!view.axis.IsMoving()) view.scrollToSelection = false;
    view.scrollY = std::clamp(view.scrollY, 0.0F, layout.MaximumScroll());
}

}  // namespace chika::viewer
