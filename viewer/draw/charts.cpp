#include "draw/charts.hpp"

#include "draw/palette.hpp"
#include "model/text.hpp"

namespace chika::viewer {

size_t BinAt(Rect rect, float x) {
    constexpr auto kBins = static_cast<float>(Histogram::kBins);
    return static_cast<size_t>(std::clamp((x - rect.left) / rect.Width() * kBins, 0.0F, kBins - 1));
}

Layer DrawHistogram(const Histogram& histogram, size_t sideCount, Rect rect, float em) {
    Layer layer;
    layer.clip = rect;
    const Rect plot{rect.left, rect.top, rect.right, std::floor(rect.bottom - em * 1.3F)};
    const float height = std::floor(plot.Height() / static_cast<float>(sideCount));
    const float width = plot.Width() / Histogram::kBins;
    for (size_t side = 0; side < sideCount; ++side) {
        const auto& bins = histogram.bins[side];
        const uint64_t most = std::ranges::max(bins, {}, &Histogram::Bin::count).count;
        const float top = plot.top + height * static_cast<float>(side);
        const Rect part{plot.left, top, plot.right, top + height - 2};
        layer.boxes.push_back({part, colours::kCanvas});
        for (size_t bin = 0; bin < bins.size(); ++bin) {
            if (bins[bin].count == 0) continue;
            // One outlier among a million must still be seen.
            const float share = static_cast<float>(bins[bin].count) / static_cast<float>(most);
            const float left = plot.left + width * static_cast<float>(bin);
            layer.boxes.push_back({{std::floor(left), std::floor(part.bottom - std::max(share * (height - 6), 3.0F)),
                                    std::floor(left + width) - 1, part.bottom},
                                   colours::kSides[side]});
        }
    }
    const Rect axis{rect.left, plot.bottom, rect.right, rect.bottom};
    const auto label = [&](int64_t ns, Align align) {
        layer.labels.push_back({axis, layer.Keep(FormatDuration(ns)), colours::kQuietText, align});
    };
    label(histogram.shortestNs, Align::Left);
    if (histogram.shortestNs == histogram.longestNs) return layer;
    if (rect.Width() > em * 14) label(std::llround(histogram.EdgeNs(Histogram::kBins / 2)), Align::Centre);
    label(histogram.longestNs, Align::Right);
    return layer;
}

Layer DrawSpeedups(const View& view, Rect rect, float em) {
    Layer layer;
    layer.clip = rect;
    const Rect plot{rect.left, rect.top, rect.right, std::floor(rect.bottom - em * 1.3F)};
    layer.boxes.push_back({plot, colours::kCanvas});
    double best = 1;
    for (const Side& side : view.sides) {
        if (!side.speedups) continue;
        for (const SpeedupPoint& point : *side.speedups) best = std::max(best, point.speedup);
    }
    const float margin = em * 1.4F;
    for (size_t side = 0; side < view.SideCount(); ++side) {
        if (!view.sides[side].speedups) continue;
        const std::vector<SpeedupPoint>& points = *view.sides[side].speedups;
        const float width = plot.Width() / static_cast<float>(points.size());
        const Colour colour = colours::kSides[side];
        Point last;
        for (size_t index = 0; index < points.size(); ++index) {
            const auto share = static_cast<float>(points[index].speedup / best);
            const Point at{
                plot.left + width * (static_cast<float>(index) + 0.5F),
                std::lerp(plot.bottom - margin, plot.top + margin * static_cast<float>(view.SideCount()), share)};
            if (index > 0) layer.lines.push_back({last, at, colour, em / 8});
            layer.dots.push_back({last = at, em * 0.22F, colour});
            // Two curves may cross, so their figures go in rows of their own.
            const float top = view.SideCount() == 2 ? plot.top + em * 1.1F * static_cast<float>(side) : at.y - margin;
            const std::string figure = FormatFixed(points[index].speedup, points[index].speedup < 9.95 ? 1 : 0);
            const Rect column{at.x - width / 2, top, at.x + width / 2, top + em * 1.2F};
            // A figure steps aside where the curve would climb through it.
            const bool climbs =
                view.SideCount() == 1 && index + 1 < points.size() &&
                (points[index + 1].speedup - points[index].speedup) / best * plot.Height() > width * 0.7F;
            const float aside = climbs ? std::clamp((width - em * 1.5F) / 2, 0.0F, em * 0.5F) : 0;
            layer.labels.push_back({{column.left - aside, top, column.right - aside, column.bottom},
                                    layer.Keep(figure),
                                    colour,
                                    Align::Centre});
            if (side > 0) continue;
            layer.labels.push_back({{column.left, plot.bottom, column.right, rect.bottom},
                                    layer.Keep(std::to_string(points[index].threads)),
                                    colours::kQuietText,
                                    Align::Centre});
        }
    }
    return layer;
}

}  // namespace chika::viewer
