#include "draw/strips.hpp"

#include "draw/palette.hpp"
#include "draw/parts.hpp"

namespace chika::viewer {
namespace {

// A simulation covers only the chosen range, so its frames do not belong in the strip.
size_t RecordedSides(const View& view) {
    return view.ShowsSimulation() ? 1 : view.SideCount();
}

// The height of a frame time in a strip. The slowest frame reaches the top, unless the budget is greater.
struct FrameScale {
    Rect rect;
    float slowestNs;
    float budgetNs;

    float TopFor(float ns) const {
        return std::floor(rect.bottom -
                          std::max(ns / std::max({slowestNs, budgetNs, 1.0F}) * (rect.Height() - 2), 1.0F));
    }
    void DrawBudget(Layer& layer) const {
        if (budgetNs == 0) return;
        layer.boxes.push_back({{rect.left, TopFor(budgetNs), rect.right, TopFor(budgetNs) + 1}, colours::kBudget});
    }
};

// Frames are spread over slots of at least two pixels.
struct FrameSlots {
    FrameSlots(const View& view, Rect rect, float em) {
        size_t frames = 1;
        for (size_t side = 0; side < RecordedSides(view); ++side) {
            frames = std::max(frames, view.sides[side].run->frames.size());
        }
        const auto mostSlots = static_cast<size_t>(std::max(rect.Width() / 2, 1.0F));
        framesEach = (frames + mostSlots - 1) / mostSlots;
        count = (frames + framesEach - 1) / framesEach;
        width = std::min(rect.Width() / static_cast<float>(count), em * 6);
    }

    size_t framesEach;
    size_t count;
    float width;
};

int64_t TimeOfPixel(const LongCapture& capture, Rect rect, float x) {
    const TimeRange all = capture.recording.Outline().complete;
    const double share = std::clamp((x - rect.left) / rect.Width(), 0.0F, 1.0F);
    return all.startNs + static_cast<int64_t>(share * static_cast<double>(all.DurationNs()));
}

}  // namespace

Layer DrawCaptureStrip(const Run& run, Rect rect) {
    constexpr int kBarWidth = 2;
    const LongCapture& capture = *run.whole;
    Layer layer;
    layer.clip = rect;
    layer.boxes.push_back({rect, colours::kCanvas});
    const FrameScale scale{rect, capture.frameTimes.Peak(), static_cast<float>(run.trace.frameBudgetNs)};
    for (int offset = 0; offset < static_cast<int>(rect.Width()); offset += kBarWidth) {
        const float left = rect.left + static_cast<float>(offset);
        const TimeRange times{TimeOfPixel(capture, rect, left), TimeOfPixel(capture, rect, left + kBarWidth)};
        const bool isLoaded = times.Within(run.trace.complete).DurationNs() > 0;
        if (isLoaded) layer.boxes.push_back({{left, rect.top, left + kBarWidth, rect.bottom}, colours::kRule});
        if (capture.frames.empty()) continue;
        const float ns = capture.frameTimes.PeakIn({static_cast<int64_t>(capture.FrameNear(times.startNs)),
                                                    static_cast<int64_t>(capture.FrameNear(times.endNs))});
        const Colour colour = ns > static_cast<float>(run.slowFrameNs) ? colours::kPlayhead : colours::kAccent;
        layer.boxes.push_back(
            {{left, scale.TopFor(ns), left + kBarWidth, rect.bottom}, Faded(colour, isLoaded ? 1.0F : 0.55F)});
    }
    scale.DrawBudget(layer);
    return layer;
}

int64_t CaptureTimeAt(const LongCapture& capture, Rect rect, float x) {
    constexpr float kReach = 3;
    if (capture.frames.empty()) return TimeOfPixel(capture, rect, x);
    const size_t first = capture.FrameNear(TimeOfPixel(capture, rect, x - kReach));
    const size_t last = capture.FrameNear(TimeOfPixel(capture, rect, x + kReach));
    return std::ranges::max(std::span(capture.frames).subspan(first, last - first + 1), {}, &TimeRange::DurationNs)
        .startNs;
}

Layer DrawFrameStrip(const View& view, Rect rect, float em) {
    Layer layer;
    layer.clip = rect;
    layer.boxes.push_back({rect, colours::kCanvas});
    const FrameSlots slots(view, rect, em);
    const Run& first = *view.sides[0].run;
    const size_t sides = RecordedSides(view);
    const FrameScale scale{rect, std::max(first.frameTimes.Peak(), view.sides[sides - 1].run->frameTimes.Peak()),
                           static_cast<float>(first.trace.frameBudgetNs)};
    for (size_t side = 0; side < sides; ++side) {
        for (size_t slot = 0; slot < slots.count; ++slot) {
            const auto firstFrame = static_cast<int64_t>(slot * slots.framesEach);
            const int64_t lastFrame = firstFrame + static_cast<int64_t>(slots.framesEach) - 1;
            const float ns = view.sides[side].run->frameTimes.PeakIn({firstFrame, lastFrame});
            if (ns == 0) continue;
            const float left = std::floor(rect.left + slots.width * static_cast<float>(slot));
            const float right = std::floor(rect.left + slots.width * static_cast<float>(slot + 1));
            const Rect bar{left, scale.TopFor(ns), right - (slots.width >= 4 ? std::ceil(slots.width / 12) : 0.0F),
                           rect.bottom};
            const bool chosen = view.Frame() && *view.Frame() / slots.framesEach == slot;
            const Colour usual =
                ns > static_cast<float>(first.slowFrameNs) && sides == 1 ? colours::kPlayhead : colours::kAccent;
            if (side == 1) {
                layer.boxes.push_back({{bar.left, bar.top, bar.right, bar.top + 2}, colours::kSides[1]});
            } else {
                if (chosen) layer.boxes.push_back({{bar.left, rect.top, bar.right, rect.bottom}, colours::kRule});
                layer.boxes.push_back({bar, Faded(usual, chosen ? 1.0F : 0.55F)});
            }
        }
    }
    scale.DrawBudget(layer);
    return layer;
}

std::optional<size_t> FrameAt(const View& view, Rect rect, float em, float x) {
    const std::vector<TimeRange>& frames = view.sides[0].run->frames;
    const FrameSlots slots(view, rect, em);
    const float reach = slots.width < 6 ? 3 : 0;
    const auto frameFrom = [&](float at, size_t slotsAfter) {
        const size_t slot = static_cast<size_t>(std::max((at - rect.left) / slots.width, 0.0F)) + slotsAfter;
        return frames.begin() + static_cast<ptrdiff_t>(std::min(slot * slots.framesEach, frames.size()));
    };
    const auto end = frameFrom(x + reach, 1);
    const auto slowest = std::ranges::max_element(frameFrom(x - reach, 0), end, {}, &TimeRange::DurationNs);
    return slowest == end ? std::nullopt : std::optional<size_t>(slowest - frames.begin());
}

double OverviewTimeAt(const View& view, Rect rect, float x) {
    return view.axis.Whole().startNs + view.axis.Whole().LengthNs() * (x - rect.left) / rect.Width();
}

Layer DrawOverview(const View& view, Rect rect) {
    Layer layer;
    layer.clip = rect;
    layer.boxes.push_back({rect, colours::kCanvas});
    const Interval whole = view.axis.Whole();
    const double nsPerPixel = whole.LengthNs() / rect.Width();
    const auto xOf = [&](double timeNs) {
        return std::floor(rect.left + static_cast<float>((timeNs - whole.startNs) / nsPerPixel));
    };
    const float height = std::floor(rect.Height() / static_cast<float>(view.SideCount()));
    for (size_t index = 0; index < view.SideCount(); ++index) {
        const Side& side = view.sides[index];
        const Gauge& active = side.run->state.ActiveThreads();
        const float top = rect.top + height * static_cast<float>(index);
        const auto offsetNs = static_cast<double>(side.offsetNs);
        const auto columns = active.Columns(whole.startNs - offsetNs, nsPerPixel, static_cast<size_t>(rect.Width()));
        const Colour colour = view.SideCount() == 2 ? colours::kSides[index] : colours::kQuietText;
        DrawGauge(columns, active.Peak(), {rect.left, top + 2, rect.right, top + height}, Faded(colour, 0.6F), layer);
        const std::vector<Failure>& failures = side.run->failures;
        for (auto failure = failures.begin(); failure != failures.end();) {
            const float x = xOf(static_cast<double>(failure->timeNs) + offsetNs);
            layer.boxes.push_back({{x - 1, top, x + 2, top + height}, colours::kFailed});
            failure = std::ranges::upper_bound(
                failure, failures.end(), failure->timeNs + static_cast<int64_t>(nsPerPixel * 3), {}, &Failure::timeNs);
        }
    }
    const Interval shown = view.axis.Shown();
    const Rect window{xOf(shown.startNs) - 1, rect.top, xOf(shown.endNs) + 2, rect.bottom};
    if (shown != whole) {
        layer.boxes.push_back({window, Faded(colours::kWhite, 0.15F)});
        layer.Outline(window, colours::kText, 1);
    }
    if (view.playback.IsEngaged()) {
        const float x = xOf(view.playback.PositionNs());
        layer.boxes.push_back({{x - 1, rect.top, x + 1, rect.bottom}, colours::kPlayhead});
    }
    return layer;
}

}  // namespace chika::viewer
