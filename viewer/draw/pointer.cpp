#include "draw/pointer.hpp"

#include "draw/pick.hpp"

namespace chika::viewer {
namespace {

// A click opens a lane that shows only its top row, and otherwise undoes that or folds the lane.
LaneMode ModeAfterClick(LaneMode mode, const Band& lane) {
    if (lane.isShrunk) return LaneMode::Expanded;
    return mode == LaneMode::Automatic ? LaneMode::Folded : LaneMode::Automatic;
}

void RightClick(View& view, const Layout& layout, Point at) {
    const Picked picked = Pick(view, layout, at);
    if (picked.band == nullptr || !picked.inGutter || picked.band->kind != Band::Lane) return;
    view.sides[picked.band->side].laneModes[picked.band->thread] = LaneMode::Hidden;
}

void Click(View& view, const Layout& layout, Point at) {
    // The corner beside the ruler says how many lanes are hidden.
    if (at.x < layout.plot.left && at.y < layout.plot.top) return view.ShowHiddenLanes();
    const Picked picked = Pick(view, layout, at);
    if (picked.band == nullptr) return view.Deselect();
    const size_t side = picked.band->side;
    if (picked.inGutter) {
        if (picked.band->kind != Band::Lane) return;
        LaneMode& mode = view.sides[side].laneModes[picked.band->thread];
        mode = ModeAfterClick(mode, *picked.band);
    } else if (picked.slices) {
        view.SelectSlice(side, picked.slices->slice);
    } else if (picked.spans && picked.spans->slice != kNone) {
        view.SelectSlice(side, picked.spans->slice);
    } else if (picked.step && picked.step->slice != kNone) {
        view.SelectSlice(side, picked.step->slice);
    } else if (picked.marks && picked.marks->job != kNone) {
        view.SelectJob(side, picked.marks->job);
    } else if (picked.frame && *picked.frame < view.sides[0].run->frames.size()) {
        if (!view.sides[side].run->isSimulated) view.ChooseFrame(*picked.frame);
    } else {
        view.Deselect();
    }
}

void Turn(View& view, const Layout& layout, const PointerInput& input) {
    if (input.wheel.x != 0) view.axis.Pan(-0.05 * input.wheel.x);
    if (input.wheel.y == 0) return;
    if (input.shift || input.at.x < layout.plot.left) {
        view.scrollY -= input.wheel.y * layout.em * 4;
    } else {
        view.axis.Zoom(std::pow(1.3, input.wheel.y), view.zoomAnchor);
    }
}

}  // namespace

void TimelinePointer::Press(View& view, const Layout& layout, const PointerInput& input) {
    m_pressedAt = m_lastAt = input.at;
    m_pressedNs = layout.TimeAt(input.at.x);
    if (input.rightOrMiddle) {
        m_drag = Drag::Pan;
    } else if (layout.ruler.Contains(input.at)) {
        m_drag = Drag::Scrub;
    } else if (layout.ScrollThumb().Contains(input.at)) {
        m_drag = Drag::Scroll;
    } else if (input.doubleClicked && Pick(view, layout, input.at).slices && view.SelectedRange()) {
        view.axis.Fit(*view.SelectedRange());
        view.scrollToSelection = true;
    } else {
        m_drag = Drag::Undecided;
    }
}

void TimelinePointer::Move(View& view, const Layout& layout, Point at) {
    const Point by{at.x - m_lastAt.x, at.y - m_lastAt.y};
    m_lastAt = at;
    const bool pressedInPlot = m_pressedAt.x >= layout.plot.left;
    if (m_drag == Drag::Undecided && pressedInPlot && std::abs(at.x - m_pressedAt.x) > layout.em / 4) {
        m_drag = Drag::Measure;
    }
    const double nowNs = layout.TimeAt(at.x);
    if (m_drag == Drag::Measure) {
        view.SetRange(
            TimeRange{std::llround(std::min(m_pressedNs, nowNs)), std::llround(std::max(m_pressedNs, nowNs))});
    } else if (m_drag == Drag::Scrub) {
        view.playback.Pause();
        view.Seek(nowNs);
    } else if (m_drag == Drag::Scroll && layout.MaximumScroll() > 0) {
        view.scrollY +=
            by.y * layout.MaximumScroll() / (layout.plot.bottom - layout.scrollTop - layout.ScrollThumb().Height());
    } else if (m_drag == Drag::Pan) {
        view.axis.Pan(-by.x / layout.plot.Width());
        view.axis.Arrive();
        view.scrollY -= by.y;
    }
}

void TimelinePointer::Update(View& view, const Layout& layout, const PointerInput& input) {
    const bool overPlot = input.hovers && input.at.x >= layout.plot.left;
    view.zoomAnchor = overPlot ? (input.at.x - layout.plot.left) / layout.plot.Width() : 0.5;
    if (input.hovers) Turn(view, layout, input);

    const bool down = input.left || input.rightOrMiddle;
    if (!std::exchange(m_wasDown, down) && down && input.hovers) Press(view, layout, input);
    if (m_drag != Drag::None) Move(view, layout, input.at);
    if (down) return;
    const Drag ended = std::exchange(m_drag, Drag::None);
    const bool stayed = std::hypot(input.at.x - m_pressedAt.x, input.at.y - m_pressedAt.y) < layout.em / 8;
    if (ended == Drag::Undecided) Click(view, layout, m_pressedAt);
    if (ended == Drag::Pan && stayed) RightClick(view, layout, m_pressedAt);
}

}  // namespace chika::viewer
