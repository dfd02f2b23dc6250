// Locks, asynchronous spans, plots, time off the processor, and the chain that held a frame.
#include "draw/palette.hpp"
#include "draw/parts.hpp"
#include "model/text.hpp"

namespace chika::viewer {
namespace {

Rect RectOf(const Layout& layout, size_t side, int64_t startNs, int64_t endNs, float top, float bottom) {
    const float left = std::floor(std::max(layout.X(side, startNs), layout.plot.left - 2));
    return {left, top, std::max(std::floor(std::min(layout.X(side, endNs), layout.plot.right + 2)), left + 1), bottom};
}

void AddLabelIfItFits(const Layout& layout, Rect rect, std::string_view text, Colour colour, Layer& layer) {
    if (rect.Width() < layout.em * 1.8F) return;
    rect.left = std::max(rect.left, layout.plot.left) + std::round(layout.em * 0.25F);
    layer.labels.push_back({rect, text, colour});
}

// The job, scope or lock that a step of the chain names, or kNone.
NameIndex NameOfStep(const Trace& trace, const HoldStep& step) {
    if (step.slice == kNone || step.reason > HoldReason::Lock) return kNone;
    const Slice& slice = trace.slices[step.slice];
    if (step.reason == HoldReason::Lock) return slice.name;
    return slice.kind > SliceKind::Scope ? kNone : slice.job == kNone ? slice.name : trace.jobs[slice.job].name;
}

void DrawStepInBand(const Side& side, const Layout& layout, const HoldStep& step, Rect rect, Layer& layer) {
    const NameIndex name = NameOfStep(side.run->trace, step);
    const Colour colour = step.reason == HoldReason::Lock        ? colours::kBlocked
                          : step.reason == HoldReason::Preempted ? colours::kPreempted
                          : name == kNone                        ? colours::kSummary
                                                                 : NameColour(side, name);
    layer.boxes.push_back({rect, colour});
    const std::string_view how = HoldWords(step.reason);
    std::string text(name == kNone ? how : side.run->labels[name]);
    if (name != kNone && step.reason != HoldReason::Running) text.append(": ").append(how);
    if (rect.Width() >= layout.em * 1.8F)
        AddLabelIfItFits(layout, rect, layer.Keep(std::move(text)), name == kNone ? colours::kText : colours::kInk,
                         layer);
}

}  // namespace

void DrawTrack(const View& view, const Layout& layout, const Band& band, TimelinePicture& picture) {
    const Side& side = view.sides[band.side];
    const Track& track = side.run->tracks[band.thread];
    const std::string_view title =
        track.lock == kNone ? "Asynchronous" : std::string_view(side.run->labels[track.lock]);
    picture.gutter.labels.push_back({GutterRect(layout, band.top, band.bottom), title,
                                     track.lock == kNone ? colours::kQuietText : colours::kBlocked});
    track.spans.Walk(layout.ShownOf(band.side), static_cast<int64_t>(layout.nsPerPixel * 3), [&](const Span& span) {
        Rect rect = RectOf(layout, band.side, span.startNs, span.endNs, band.top + 2, band.bottom - 2);
        if (rect.Width() >= 3 && span.count == 1) rect.right -= 1;
        picture.slices.boxes.push_back({rect, NameColour(side, span.name)});
        AddLabelIfItFits(layout, rect, side.run->labels[span.name], colours::kInk, picture.slices);
        return true;
    });
}

void DrawPlot(const View& view, const Layout& layout, const Band& band, TimelinePicture& picture) {
    const Side& side = view.sides[band.side];
    const Plot& plot = side.run->plots[band.thread];
    const double startNs = layout.shown.startNs - static_cast<double>(layout.offsetsNs[band.side]);
    const ValueRange values = plot.ValuesIn(side.run->trace, layout.ShownOf(band.side));
    std::vector<Gauge::Column> columns =
        plot.levels.Columns(startNs, layout.nsPerPixel, static_cast<size_t>(layout.plot.Width()));
    // The axis runs from the least value in view to the greatest. The least keeps some height, so that it can be seen.
    constexpr float kLeastHeight = 0.15F;
    const float low = plot.LevelOf(values.least);
    const float span = plot.LevelOf(values.most) - low;
    for (Gauge::Column& column : columns) {
        if (column.peak == 0) continue;
        for (float* level : {&column.peak, &column.mean}) {
            *level = span > 0 ? std::lerp(kLeastHeight, 1.0F, std::clamp((*level - low) / span, 0.0F, 1.0F)) : 0.5F;
        }
    }
    const Colour colour = NameColour(side, plot.name);
    DrawGauge(columns, 1, {layout.plot.left, band.top + 3, layout.plot.right, band.bottom - 1}, colour, picture.slices);

    Layer& gutter = picture.gutter;
    const Rect rect = GutterRect(layout, band.top, band.bottom);
    const std::string least = FormatValue(values.least);
    const std::string most = FormatValue(values.most);
    float width = 0;
    const auto addFigure = [&](std::string text, float top, float bottom) {
        width = std::max(width, WidthOfFigures(text, layout.em));
        gutter.labels.push_back(
            {{rect.left, top, rect.right, bottom}, gutter.Keep(std::move(text)), colour, Align::Right});
    };
    if (least != most && rect.Height() >= layout.em * 1.9F) {
        addFigure(most, rect.top, rect.MiddleY());
        addFigure(least, rect.MiddleY(), rect.bottom);
    } else {
        addFigure(least == most ? most : least + ".." + most, rect.top, rect.bottom);
    }
    gutter.labels.push_back(
        {{rect.left, rect.top, rect.right - width, rect.bottom}, side.run->labels[plot.name], colours::kQuietText});
}

// This is drawn as a line under the lane, because only its length is measured and not its exact place.
void DrawTimesOffCpu(const View& view, const Layout& layout, const Band& lane, Layer& layer) {
    const SpanRow& spans = view.sides[lane.side].run->offCpu[lane.thread];
    if (lane.rowHeight < layout.em / 3) return;  // the line would cover the jobs
    const float top = lane.bottom - (lane.markHeight > 0 ? 4.0F : 2.0F);
    spans.Walk(layout.ShownOf(lane.side), static_cast<int64_t>(layout.nsPerPixel * 2), [&](const Span& span) {
        if (static_cast<double>(span.longestNs) < layout.nsPerPixel / 2) return true;
        const bool blocked = static_cast<CpuState>(span.name) == CpuState::Blocked;
        layer.boxes.push_back({RectOf(layout, lane.side, span.startNs, span.endNs, top, lane.bottom - 1),
                               blocked ? colours::kBlocked : colours::kPreempted});
        return true;
    });
}

void DrawHoldChain(const View& view, const Layout& layout, const Band& band, TimelinePicture& picture) {
    const Side& side = view.sides[band.side];
    picture.gutter.labels.push_back({GutterRect(layout, band.top, band.bottom), "Held by", colours::kWhite});
    if (!side.findings) return;
    const Trace& trace = side.run->trace;
    const std::vector<HoldStep>& chain = side.findings->chain;
    const auto endOf = [](const HoldStep& step) { return step.range.endNs; };
    const TimeRange shown = layout.ShownOf(band.side);
    const float thickness = std::round(layout.em / 6);
    std::optional<float> lastY;
    for (auto next = std::ranges::upper_bound(chain, shown.startNs, {}, endOf);
         next != chain.end() && next->range.startNs < shown.endNs;) {
        // Steps under a pixel go with their neighbours, and so do a loop's chunks.
        HoldStep step = *next;
        for (++next; next != chain.end() && next->thread == step.thread; step.range.endNs = (next++)->range.endNs) {
            const bool same = next->reason == step.reason && NameOfStep(trace, *next) == NameOfStep(trace, step);
            if (same || static_cast<double>(next->range.DurationNs()) < layout.nsPerPixel) continue;
            if (static_cast<double>(step.range.DurationNs()) >= layout.nsPerPixel) break;
            step = {step.range, step.thread, next->slice, next->ready, next->reason};
        }
        const Rect rect =
            RectOf(layout, band.side, step.range.startNs, step.range.endNs, band.top + 2, band.bottom - 2);
        DrawStepInBand(side, layout, step, rect, picture.slices);
        const Band* lane = layout.LaneOf(band.side, step.thread);
        if (lane == nullptr || lane->fullRows == 0 || view.showsCriticalPath) continue;
        const float y =
            layout.RowRect(*lane, step.slice == kNone ? 0 : trace.slices[step.slice].depth).bottom - thickness + 1;
        const float fromY = std::exchange(lastY, y).value_or(y);
        if (layout.IsVisible(*lane)) {
            // In a low lane the line is thin, so that it does not cover the jobs.
            const float top = lane->markHeight > 0 ? y : y + thickness - 1;
            picture.overlay.boxes.push_back({{rect.left, top, rect.right, y + thickness}, colours::kWhite});
        }
        picture.overlay.boxes.push_back(
            {{rect.left, std::min(fromY, y), rect.left + 1, std::max(fromY, y) + thickness}, colours::kWhite});
    }
}

}  // namespace chika::viewer
