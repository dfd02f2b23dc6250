#include "draw/timeline.hpp"

#include "draw/palette.hpp"
#include "draw/parts.hpp"
#include "model/text.hpp"

namespace chika::viewer {
namespace {

void DrawTitleBand(const View& view, const Layout& layout, const Band& band, Layer& layer) {
    const Side& side = view.sides[band.side];
    const Rect rect{layout.area.left, band.top, layout.area.right, band.bottom};
    layer.boxes.push_back({rect, colours::kRaised});
    layer.boxes.push_back({{rect.left, rect.top, rect.left + 3, rect.bottom}, colours::kSides[band.side]});
    std::string text = std::string(kSideLetters[band.side]) + "   " + side.run->title;
    if (side.offsetNs != 0) text += "   (moved by " + FormatChange(side.offsetNs) + " to line up with A)";
    layer.labels.push_back({{rect.left + layout.em * 0.5F, rect.top, rect.right, rect.bottom},
                            layer.Keep(std::move(text)),
                            colours::kSides[band.side]});
}

void DrawFramesBand(const View& view, const Layout& layout, const Band& band, TimelinePicture& picture) {
    const std::vector<TimeRange>& frames = view.sides[band.side].run->frames;
    picture.gutter.labels.push_back({GutterRect(layout, band.top, band.bottom), "Frames", colours::kQuietText});
    float lanesBottom = band.bottom;
    for (const Band& each : layout.bands) lanesBottom = each.side == band.side ? each.bottom : lanesBottom;
    const TimeRange shown = layout.ShownOf(band.side);
    const auto spacingNs = static_cast<int64_t>(layout.nsPerPixel * 4);
    auto frame = std::ranges::lower_bound(frames, shown.startNs, {}, &TimeRange::endNs);
    while (frame != frames.end() && frame->startNs <= shown.endNs) {
        const auto number = static_cast<size_t>(frame - frames.begin());
        const float left = std::floor(std::max(layout.X(band.side, frame->startNs), layout.plot.left - 2));
        const float right = std::floor(std::min(layout.X(band.side, frame->endNs), layout.plot.right + 2));
        const Rect rect{left, band.top + 2, std::max(right - 1, left + 2), band.bottom - 2};
        picture.slices.boxes.push_back(
            {rect, view.FrameOf(band.side) == number ? Faded(colours::kAccent, 0.4F) : colours::kRule});
        if (rect.Width() >= layout.em * 0.5F) {
            picture.backdrop.boxes.push_back({{left, band.top, left + 1, lanesBottom}, colours::kRule});
        }
        const std::string digits = std::to_string(view.sides[band.side].run->frameNumbers[number]);
        const std::string timed = std::string(digits).append(": ").append(FormatDuration(frame->DurationNs()));
        for (std::string text : {"Frame " + timed, timed, digits}) {
            if (WidthOfFigures(text, layout.em) > rect.Width()) continue;
            picture.slices.labels.push_back(
                {rect, picture.slices.Keep(std::move(text)), colours::kText, Align::Centre});
            break;
        }
        frame = std::ranges::lower_bound(frame + 1, frames.end(), frame->startNs + spacingNs, {}, &TimeRange::endNs);
    }
}

void DrawGaugeBand(const View& view, const Layout& layout, const Band& band, TimelinePicture& picture) {
    const bool queued = band.kind == Band::QueueDepth;
    const auto gaugeOf = [&](size_t side) -> const Gauge& {
        const SchedulerState& state = view.sides[side].run->state;
        return queued ? state.QueueDepth() : state.ActiveThreads();
    };
    // Two runs share a scale.
    const float fullScale = std::max(gaugeOf(0).Peak(), gaugeOf(view.SideCount() - 1).Peak());
    const double startNs = layout.shown.startNs - static_cast<double>(layout.offsetsNs[band.side]);
    DrawGauge(gaugeOf(band.side).Columns(startNs, layout.nsPerPixel, static_cast<size_t>(layout.plot.Width())),
              fullScale, {layout.plot.left, band.top + 3, layout.plot.right, band.bottom - 1},
              queued ? colours::kQueued : colours::kActive, picture.slices);

    const Rect rect = GutterRect(layout, band.top, band.bottom);
    const std::string_view peak =
        picture.gutter.Keep("max " + FormatCount(static_cast<uint64_t>(gaugeOf(band.side).Peak())));
    picture.gutter.labels.push_back({rect, queued ? "Queued" : "Active", colours::kQuietText});
    picture.gutter.labels.push_back({{rect.left + layout.em * 3.6F, rect.top, rect.right, rect.bottom},
                                     peak,
                                     queued ? colours::kQueued : colours::kActive,
                                     Align::Right});
}

void DrawLaneName(const View& view, const Layout& layout, const Band& lane, Layer& layer) {
    const Side& side = view.sides[lane.side];
    const Rect row = layout.RowRect(lane, 0);
    Rect rect = GutterRect(layout, row.top, row.bottom);
    if (!lane.isNamed) return;
    if (lane.rowHeight < layout.em) {
        rect.left += layout.em * 0.9F;
        return layer.labels.push_back({rect, side.run->threadLabels[lane.thread], colours::kQuietText});
    }
    if (side.run->rows[lane.thread].size() > 1) {
        const float size = layout.em * 0.28F;
        const Point at{rect.left + size, rect.MiddleY()};
        const Layer::Triangle open{
            {at.x - size, at.y - size / 2}, {at.x + size, at.y - size / 2}, {at.x, at.y + size}, colours::kQuietText};
        const Layer::Triangle shut{
            {at.x - size / 2, at.y - size}, {at.x + size, at.y}, {at.x - size / 2, at.y + size}, colours::kQuietText};
        layer.triangles.push_back(lane.isShrunk || side.laneModes[lane.thread] == LaneMode::Folded ? shut : open);
    }
    rect.left += layout.em * 0.9F;
    const size_t queued = side.run->state.QueueOf(lane.thread).CountAt(view.playback.NowNs() - side.offsetNs);
    if (view.playback.IsEngaged() && queued > 0) {
        const std::string_view count = layer.Keep(FormatCount(queued));
        const Rect badge{std::floor(rect.right - WidthOfFigures(count, layout.em) - layout.em * 0.6F), rect.top,
                         rect.right, rect.bottom};
        layer.boxes.push_back({badge, colours::kQueued});
        layer.labels.push_back({badge, count, colours::kInk, Align::Centre});
        rect.right = badge.left;
    }
    layer.labels.push_back({rect, side.run->threadLabels[lane.thread], colours::kText});
}

void OutlineSelection(const View& view, const Layout& layout, Layer& layer) {
    const Selection& selection = view.Selected();
    if (selection.slice == kNone) return;
    Rect rect = layout.SliceRect(selection.side, view.sides[selection.side].run->trace.slices[selection.slice]);
    if (rect.Height() <= 0) return;
    const float thickness = std::round(layout.em / 8);
    rect = {std::floor(rect.left) - 1, rect.top - 1, std::max(std::floor(rect.right), rect.left + 2) + 1,
            rect.bottom + 1};
    layer.Outline(rect, colours::kWhite, thickness);
}

void DrawBand(const View& view, const Layout& layout, const Band& band, TimelinePicture& picture) {
    if (!band.isShrunk || band.markHeight > 0) {
        picture.gutter.boxes.push_back(
            {{layout.area.left, band.bottom - 1, layout.plot.right, band.bottom}, Faded(colours::kRule, 0.6F)});
    }
    switch (band.kind) {
        case Band::Title: DrawTitleBand(view, layout, band, picture.gutter); break;
        case Band::Frames: DrawFramesBand(view, layout, band, picture); break;
        case Band::QueueDepth:
        case Band::ActiveThreads: DrawGaugeBand(view, layout, band, picture); break;
        case Band::Lane:
            DrawLaneName(view, layout, band, picture.gutter);
            DrawLane(view, layout, band, picture);
            DrawTimesOffCpu(view, layout, band, picture.highlights);
            break;
        case Band::Track: DrawTrack(view, layout, band, picture); break;
        case Band::Plot: DrawPlot(view, layout, band, picture); break;
        case Band::HeldBy: DrawHoldChain(view, layout, band, picture); break;
    }
}

// Cuts off whatever lies above `y`. A text or a triangle cannot be cut, so it is left out.
void CutAbove(Layer& layer, float y, float em) {
    for (Layer::Box& box : layer.boxes) box.rect.top = std::max(box.rect.top, y);
    std::erase_if(layer.boxes, [](const Layer::Box& box) { return box.rect.Height() <= 0; });
    std::erase_if(layer.labels, [&](const Layer::Label& label) { return label.rect.MiddleY() - em * 0.4F < y; });
    std::erase_if(layer.triangles, [&](const Layer::Triangle& each) { return std::min(each.a.y, each.b.y) < y; });
}

// The bands that scroll are drawn first, so that what has slid under the pinned ones can be cut off.
void DrawBands(const View& view, const Layout& layout, TimelinePicture& picture) {
    for (const bool pinned : {false, true}) {
        for (const Band& band : layout.bands) {
            // The chain also draws a line through the lanes, so it is needed even when its band is out of sight.
            const bool isNeeded = layout.IsVisible(band) || band.kind == Band::HeldBy;
            if (band.isPinned == pinned && isNeeded) DrawBand(view, layout, band, picture);
        }
        if (pinned || layout.scrollY == 0) continue;
        for (Layer* layer : {&picture.slices, &picture.highlights, &picture.gutter}) {
            CutAbove(*layer, layout.scrollTop, layout.em);
        }
        picture.gutter.boxes.push_back(
            {{layout.area.left, layout.scrollTop, layout.plot.right, layout.scrollTop + 1}, colours::kQuietText});
    }
}

}  // namespace

void DrawGauge(std::span<const Gauge::Column> columns, float fullScale, Rect rect, Colour colour, Layer& layer) {
    if (fullScale <= 0) return;
    const float pixelsPerUnit = rect.Height() / fullScale;
    const auto drawLevels = [&](float Gauge::Column::* level, Colour shade) {
        const auto heightAt = [&](size_t index) {
            const float height = columns[index].*level * pixelsPerUnit;
            return height <= 0 ? 0 : std::max(static_cast<int>(std::lrint(height)), 1);
        };
        for (size_t first = 0, end = 0; first < columns.size(); first = end) {
            const int height = heightAt(first);
            for (end = first + 1; end < columns.size() && heightAt(end) == height;) ++end;
            if (height == 0) continue;
            layer.boxes.push_back({{rect.left + static_cast<float>(first), rect.bottom - static_cast<float>(height),
                                    rect.left + static_cast<float>(end), rect.bottom},
                                   shade});
        }
    };
    drawLevels(&Gauge::Column::peak, Faded(colour, 0.5F));
    drawLevels(&Gauge::Column::mean, Faded(colour, 0.7F));
}

TimelinePicture DrawTimeline(const View& view, const Layout& layout) {
    const Rect& plot = layout.plot;
    TimelinePicture picture;
    picture.backdrop.clip = picture.slices.clip = picture.highlights.clip = picture.overlay.clip = plot;
    picture.gutter.clip = {layout.area.left, plot.top, plot.right, plot.bottom};
    picture.ruler.clip = layout.ruler;
    picture.cursors.clip = {layout.area.left, layout.ruler.top, plot.right, plot.bottom};

    picture.backdrop.boxes.push_back({plot, colours::kCanvas});
    DrawRuler(view, layout, picture);
    DrawBands(view, layout, picture);
    if (const size_t hidden = view.HiddenLaneCount(); hidden > 0) {
        picture.cursors.labels.push_back({GutterRect(layout, layout.ruler.top, layout.ruler.bottom),
                                          picture.cursors.Keep("Show " + FormatCount(hidden) + " hidden"),
                                          colours::kLink});
    }
    if (view.playback.IsEngaged()) {
        const Rect future{std::floor(layout.X(view.playback.PositionNs())), plot.top, plot.right, plot.bottom};
        if (future.Width() > 0) picture.overlay.boxes.push_back({future, Faded(colours::kCanvas, 0.5F)});
        DrawStealsInFlight(view, layout, picture.overlay);
    }
    OutlineSelection(view, layout, picture.overlay);
    DrawArrows(view, layout, picture.overlay);
    if (layout.MaximumScroll() > 0) {
        picture.cursors.boxes.push_back({layout.ScrollThumb(), Faded(colours::kQuietText, 0.6F)});
    }
    return picture;
}

}  // namespace chika::viewer
