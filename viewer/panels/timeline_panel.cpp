#include "panels/timeline_panel.hpp"

#include "draw/strips.hpp"
#include "draw/timeline.hpp"
#include "model/text.hpp"
#include "panels/tips.hpp"
#include "panels/widgets.hpp"

namespace chika::viewer {
namespace {

constexpr float kFrameStripEms = 2.3F;
constexpr float kOverviewEms = 1.4F;

// Writes the captions in the gutter, and returns the rectangle that is left for the strip.
Rect ReserveStrip(const View& view, const char* id, float ems, std::initializer_list<std::string_view> captions) {
    Rect rect = Reserve(id, Em() * ems);
    Layer gutter;
    gutter.clip = rect;
    const float height = rect.Height() / static_cast<float>(captions.size());
    Rect line{rect.left + Em() * 0.5F, rect.top, rect.left + GutterWidth(view, Em()), rect.top + height};
    for (const std::string_view caption : captions) {
        gutter.labels.push_back({line, caption, colours::kQuietText});
        line = {line.left, line.bottom, line.right, line.bottom + height};
    }
    Paint(gutter);
    rect.left = std::min(line.right, rect.right - 1);
    return rect;
}

void ShowCaptureStrip(View& view) {
    const Run& run = *view.sides[0].run;
    const LongCapture& capture = *run.whole;
    const Rect rect = ReserveStrip(view, "capture", kFrameStripEms,
                                   {"capture " + FormatDuration(capture.recording.Outline().complete.DurationNs()),
                                    FormatCount(capture.frames.size(), "frame")});
    Hint("The capture is long, so one part is loaded at a time. Click to load another.");
    if (ImGui::IsItemClicked()) view.wantedNs = CaptureTimeAt(capture, rect, ImGui::GetMousePos().x);
    Paint(DrawCaptureStrip(run, rect));
}

void ShowFrameStrip(View& view) {
    const Run& run = *view.sides[0].run;
    const std::string caption = run.trace.frameBudgetNs > 0
                                    ? FormatCount(run.slowFrames) + " over " + FormatDuration(run.trace.frameBudgetNs)
                                    : "slowest " + FormatDuration(run.frames[run.worstFrame].DurationNs());
    const Rect rect = ReserveStrip(view, "frames", kFrameStripEms, {FormatCount(run.frames.size(), "frame"), caption});
    if (ImGui::IsItemHovered() || ImGui::IsItemActive()) {
        const float x = ImGui::GetMousePos().x;
        const std::optional<size_t> frame = x < rect.left ? run.worstFrame : FrameAt(view, rect, Em(), x);
        if (frame) ShowFrameTip(view, 0, *frame);
        const bool dragsToAnother = ImGui::IsItemActive() && x >= rect.left && frame != view.Frame();
        if (frame && (ImGui::IsItemClicked() || dragsToAnother)) view.ChooseFrame(*frame);
    }
    Paint(DrawFrameStrip(view, rect, Em()));
}

void ShowOverview(View& view) {
    const Rect rect =
        ReserveStrip(view, "overview", kOverviewEms,
                     {(view.sides[0].run->whole ? "loaded " : "all ") + FormatDuration(view.Bounds().DurationNs())});
    if (ImGui::IsItemActive()) {
        const float x = ImGui::GetMousePos().x;
        const float pressedX = ImGui::GetIO().MouseClickedPos[0].x;
        if (pressedX < rect.left) {
            view.axis.ShowAll();
        } else {
            view.axis.CentreOn(OverviewTimeAt(view, rect, x));
            view.axis.Arrive();
        }
    }
    if (ImGui::IsItemHovered() && ImGui::GetIO().MouseWheel != 0) {
        view.axis.Zoom(std::pow(1.3, ImGui::GetIO().MouseWheel), 0.5);
    }
    Paint(DrawOverview(view, rect));
}

PointerInput ReadPointer() {
    const ImGuiIO& io = ImGui::GetIO();
    return {.at = {io.MousePos.x, io.MousePos.y},
            .hovers = ImGui::IsItemHovered(),
            .left = io.MouseDown[0],
            .rightOrMiddle = io.MouseDown[1] || io.MouseDown[2],
            .doubleClicked = ImGui::IsMouseDoubleClicked(0),
            .shift = io.KeyShift,
            .wheel = {io.MouseWheelH, io.MouseWheel}};
}

}  // namespace

float TimelinePanel::WantedHeight(const View& view) {
    const float spacing = ImGui::GetStyle().ItemSpacing.y;
    const float frameStrip = view.sides[0].run->frames.empty() ? 0 : Em() * kFrameStripEms + spacing;
    float above = view.sides[0].run->whole ? Em() * kFrameStripEms + spacing : 0;
    for (size_t side = 0; side < view.SideCount(); ++side)
        above += view.sides[side].run->loss.empty() ? 0 : Em() + spacing;
    return std::ceil(above + frameStrip + Em() * kOverviewEms + spacing + NaturalHeight(view, Em()));
}

void TimelinePanel::Draw(View& view) {
    for (size_t side = 0; side < view.SideCount(); ++side) {
        const Run& run = *view.sides[side].run;
        if (!run.loss.empty()) FittedText(" " + run.title + ": " + run.loss, colours::kFailed);
    }
    const float captureStripY = ImGui::GetCursorScreenPos().y + Em();
    if (view.sides[0].run->whole) ShowCaptureStrip(view);
    if (!view.sides[0].run->frames.empty()) ShowFrameStrip(view);
    ShowOverview(view);

    const Rect area = Reserve("timeline", ImGui::GetContentRegionAvail().y);
    const PointerInput input = ReadPointer();
    const Layout before(view, area, Em());
    m_pointer.Update(view, before, input);
    SettleScroll(view, before);

    const Layout layout(view, area, Em());
    const TimelinePicture picture = DrawTimeline(view, layout);
    for (const Layer* layer : {&picture.backdrop, &picture.slices, &picture.highlights, &picture.overlay,
                               &picture.gutter, &picture.ruler, &picture.cursors}) {
        Paint(*layer);
    }
    if (input.hovers && !m_pointer.IsDragging()) {
        if (layout.ruler.Contains(input.at)) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
        ShowTimelineTip(view, Pick(view, layout, input.at));
    }
    m_drawn = {.plot = layout.plot,
               .labels = picture.slices.labels.size(),
               .lines = picture.overlay.lines.size(),
               .captureStripY = captureStripY};
    for (const Band& band : layout.bands) {
        if (band.kind != Band::Lane || !layout.IsVisible(band)) continue;
        m_drawn.lastRowY = layout.RowRect(band, 0).MiddleY();
        if (m_drawn.lanesInView++ == 0) m_drawn.firstRowY = m_drawn.lastRowY;
        if (band.isShrunk) ++m_drawn.shrunkLanes;
    }
}

}  // namespace chika::viewer
