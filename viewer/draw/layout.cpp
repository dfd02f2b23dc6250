#include "draw/layout.hpp"

namespace chika::viewer {
namespace {

struct Density {
    float fullRowEms;  // a row whose longest slice is narrower is thin
    uint32_t mostThinRows;
    float thinRowEms;
    float gaugeEms;
};

// The timeline takes the first of these that fits. If none does it scrolls anyway, so the last spares more rows.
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

// All but a lane's full rows.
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
    return MarkHeight(em) + static_cast<float>(band.thinRows + 1) * std::round(em * density.thinRowEms);
}

Band LaneBand(const Side& side, size_t sideIndex, ThreadIndex thread, double fullRowNs, uint32_t mostThinRows) {
    const std::vector<Row>& rows = side.run->rows[thread];
    if (side.folded[thread] || rows.empty()) return {Band::Lane, sideIndex, thread, 1};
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
        if (view.Frame() && *view.Frame() < side.run->frames.size()) bands.push_back({Band::HeldBy, index});
        if (side.run->trace.fromProfiler) bands.push_back({Band::QueueDepth, index});
        bands.push_back({Band::ActiveThreads, index});
        for (const ThreadIndex thread : side.run->lanes) {
            bands.push_back(LaneBand(side, index, thread, nsPerEm * density.fullRowEms, density.mostThinRows));
        }
        for (uint32_t track = 0; track < side.run->tracks.size(); ++track) bands.push_back({Band::Track, index, track});
        for (uint32_t plot = 0; plot < side.run->plots.size(); ++plot) bands.push_back({Band::Plot, index, plot});
    }
    return bands;
}

}  // namespace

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
      markHeight(MarkHeight(em)) {
    const Density* density = nullptr;
    float fixedHeight = 0;
    float fullRows = 0;
    float evenShare = 0;
    for (const Density& each : kDensities) {
        density = &each;
        bands = ListBands(view, each, nsPerPixel * em);
        fixedHeight = fullRows = 0;
        for (const Band& band : bands) {
            fixedHeight += FixedHeight(band, each, em);
            fullRows += static_cast<float>(band.fullRows);
        }
        evenShare = std::floor((plot.Height() - fixedHeight) / std::max(fullRows, 1.0F));
        if (evenShare >= em * 1.2F) break;
    }
    thinHeight = std::round(em * density->thinRowEms);
    rowHeight = std::clamp(evenShare, std::round(em * 1.1F), RoomiestRow(em));
    contentHeight = fixedHeight + fullRows * rowHeight;
    scrollY = std::round(std::clamp(view.scrollY, 0.0F, MaximumScroll()));

    for (size_t side = 0; side < view.SideCount(); ++side) {
        bandOfThread[side].resize(view.sides[side].run->trace.threads.size(), kNone);
    }
    float y = plot.top - scrollY;
    for (uint32_t index = 0; index < bands.size(); ++index) {
        Band& band = bands[index];
        band.top = y;
        y += FixedHeight(band, *density, em) + static_cast<float>(band.fullRows) * rowHeight;
        band.bottom = y;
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
    const auto band = std::ranges::upper_bound(bands, y, {}, &Band::bottom);
    return band == bands.end() || y < plot.top || y >= plot.bottom ? nullptr : &*band;
}

Rect Layout::RowRect(const Band& lane, uint32_t depth) const {
    depth = std::min(depth, lane.fullRows + lane.thinRows - 1);
    const uint32_t fullAbove = std::min(depth, lane.fullRows);
    const float top = lane.top + markHeight + static_cast<float>(fullAbove) * rowHeight +
                      static_cast<float>(depth - fullAbove) * thinHeight;
    return {plot.left, top, plot.right, top + (depth < lane.fullRows ? rowHeight : thinHeight) - 1};
}

Rect Layout::SliceRect(size_t side, const Slice& slice) const {
    const Rect row = RowRect(*LaneOf(side, slice.thread), slice.depth);
    return {X(side, slice.startNs), row.top, X(side, slice.endNs), row.bottom};
}

Rect Layout::ScrollThumb() const {
    if (MaximumScroll() == 0) return {};
    const float height =
        std::min(std::max(plot.Height() * plot.Height() / contentHeight, em * 2), plot.Height() / 1.1F);
    const float top = plot.top + (plot.Height() - height) * scrollY / MaximumScroll();
    return {plot.right - std::round(em * 0.6F), top, plot.right, top + height};
}

void SettleScroll(View& view, const Layout& layout) {
    const Selection& selection = view.Selected();
    if (view.scrollToSelection && selection.slice != kNone) {
        const Rect rect =
            layout.SliceRect(selection.side, view.sides[selection.side].run->trace.slices[selection.slice]);
        const float margin = std::min(layout.em, layout.plot.Height() / 4);
        view.scrollY = layout.scrollY + std::min(rect.top - margin - layout.plot.top, 0.0F) +
                       std::max(rect.bottom + margin - layout.plot.bottom, 0.0F);
    }
    // Rows change height while the zoom glides.
    if (!view.axis.IsMoving()) view.scrollToSelection = false;
    view.scrollY = std::clamp(view.scrollY, 0.0F, layout.MaximumScroll());
}

}  // namespace chika::viewer
