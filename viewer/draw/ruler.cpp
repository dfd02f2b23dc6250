#include "draw/palette.hpp"
#include "draw/parts.hpp"
#include "model/text.hpp"

namespace chika::viewer {
namespace {

// The least of 1, 2, 5, 10, 20... that is at least `leastNs`.
double RoundStepNs(double leastNs) {
    const double power = std::pow(10, std::floor(std::log10(std::max(leastNs, 1.0))));
    for (const double factor : {1.0, 2.0, 5.0}) {
        if (power * factor >= leastNs) return power * factor;
    }
    return power * 10;
}

void DrawTicks(const Layout& layout, TimelinePicture& picture) {
    const Rect& ruler = layout.ruler;
    const double scaleNs = layout.shown.endNs;
    const std::string longest = FormatTime(scaleNs, layout.nsPerPixel * layout.em * 5, scaleNs);
    const double stepNs = RoundStepNs(layout.nsPerPixel * (WidthOfFigures(longest, layout.em) + layout.em * 2));
    const auto stepPixels = static_cast<float>(stepNs / layout.nsPerPixel);
    for (auto tick = static_cast<int64_t>(std::floor(layout.shown.startNs / stepNs));; ++tick) {
        const double timeNs = static_cast<double>(tick) * stepNs;
        if (timeNs > layout.shown.endNs) break;
        const float x = std::floor(layout.X(timeNs));
        picture.ruler.boxes.push_back({{x, ruler.top + layout.em * 0.3F, x + 1, ruler.bottom}, colours::kRule});
        picture.backdrop.boxes.push_back(
            {{x, layout.plot.top, x + 1, layout.plot.bottom}, Faded(colours::kRule, 0.3F)});
        for (int minor = 1; minor < 5; ++minor) {
            const float at = std::floor(x + stepPixels * static_cast<float>(minor) / 5);
            picture.ruler.boxes.push_back(
                {{at, ruler.bottom - layout.em * 0.25F, at + 1, ruler.bottom}, colours::kRule});
        }
        const std::string_view text = picture.ruler.Keep(FormatTime(timeNs, stepNs, scaleNs));
        const Rect rect{x + layout.em * 0.3F, ruler.top, x + stepPixels, ruler.bottom - 2};
        if (x >= ruler.left && rect.left + WidthOfFigures(text, layout.em) <= ruler.right) {
            picture.ruler.labels.push_back({rect, text, colours::kQuietText});
        }
    }
}

// A tag on the ruler, kept within it.
void AddTag(const Layout& layout, float middle, std::string text, Colour colour, TimelinePicture& picture) {
    Layer& layer = picture.cursors;
    const float width = WidthOfFigures(text, layout.em) + layout.em * 0.6F;
    const float left = std::max(std::min(middle - width / 2, layout.ruler.right - width), layout.ruler.left);
    const Rect rect{std::floor(left), layout.ruler.top + 2, std::floor(left + width), layout.ruler.bottom - 3};
    std::erase_if(picture.ruler.labels, [&](const Layer::Label& label) {
        return label.rect.left < rect.right && label.rect.left + WidthOfFigures(label.text, layout.em) > rect.left;
    });
    layer.boxes.push_back({rect, colour});
    layer.labels.push_back({rect, layer.Keep(std::move(text)), colours::kInk, Align::Centre});
}

}  // namespace

void DrawRuler(const View& view, const Layout& layout, TimelinePicture& picture) {
    DrawTicks(layout, picture);
    const Rect& plot = layout.plot;
    Layer& cursors = picture.cursors;
    const float playheadX = std::floor(layout.X(view.playback.PositionNs()));
    const bool showsPlayhead = view.playback.IsEngaged() && plot.left <= playheadX && playheadX < plot.right;
    if (const std::optional<TimeRange>& range = view.Range()) {
        const float left = std::floor(layout.X(0, range->startNs));
        const float right = std::floor(layout.X(0, range->endNs));
        picture.backdrop.boxes.push_back({{left, plot.top, right, plot.bottom}, Faded(colours::kAccent, 0.07F)});
        cursors.boxes.push_back(
            {{std::max(left, plot.left), plot.top - 3, std::max(right, plot.left), plot.top}, colours::kAccent});
        for (const float x : {left, right}) {
            picture.overlay.boxes.push_back({{x, plot.top, x + 1, plot.bottom}, Faded(colours::kAccent, 0.7F)});
        }
        const float middle = (std::max(left, plot.left) + std::min(right, plot.right)) / 2;
        const bool covered = showsPlayhead && std::abs(middle - playheadX) < layout.em * 6;
        if (!view.Frame() && right > plot.left && left < plot.right && !covered) {
            AddTag(layout, middle, FormatDuration(range->DurationNs()), colours::kAccent, picture);
        }
    }
    if (!showsPlayhead) return;
    cursors.boxes.push_back({{playheadX - 1, layout.ruler.top + 2, playheadX + 1, plot.bottom}, colours::kPlayhead});
    AddTag(layout, playheadX, FormatTime(view.playback.PositionNs(), layout.nsPerPixel, layout.shown.endNs),
           colours::kPlayhead, picture);
}

}  // namespace chika::viewer
