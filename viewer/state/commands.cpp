#include "state/commands.hpp"

namespace chika::viewer {
namespace {

// From the chosen frame, or else from the middle of the view.
void StepToFrame(View& view, Direction direction) {
    const std::vector<TimeRange>& frames = view.sides[0].run->frames;
    if (frames.empty()) return;
    const Interval shown = view.axis.Target();
    const int64_t middleNs = std::llround(shown.startNs + shown.LengthNs() / 2);
    int64_t frame = std::ranges::lower_bound(frames, middleNs, {}, &TimeRange::endNs) - frames.begin();
    if (shown == view.axis.Whole()) frame = 0;
    if (view.Frame()) frame = static_cast<int64_t>(*view.Frame()) + static_cast<int64_t>(direction);
    const Run& run = *view.sides[0].run;
    if (run.whole && (frame < 0 || frame >= std::ssize(frames))) {
        const TimeRange edge = frame < 0 ? frames.front() : frames.back();
        const size_t place = run.whole->FrameNear(edge.startNs + edge.DurationNs() / 2);
        if (frame < 0 ? place > 0 : place + 1 < run.whole->frames.size())
            return view.GoToFrameOfCapture(frame < 0 ? place - 1 : place + 1);
    }
    view.ChooseFrame(static_cast<size_t>(std::clamp<int64_t>(frame, 0, std::ssize(frames) - 1)));
}

void DismissOne(View& view) {
    if (!view.search.empty()) return view.search.clear();
    if (!view.Selected().IsEmpty()) return view.Deselect();
    if (view.Range()) return view.SetRange(std::nullopt);
    view.playback.Stop();
}

void FitSelection(View& view) {
    const std::optional<TimeRange> range = view.SelectedRange() ? view.SelectedRange() : view.Range();
    if (range) view.axis.Fit(*range);
    view.scrollToSelection = true;
}

}  // namespace

void Perform(Workspace& workspace, Command command, double amount) {
    if (command == Command::Dismiss && !workspace.error.empty()) return workspace.error.clear();
    View& view = workspace.view;
    if (view.SideCount() == 0) return;
    Playback& playback = view.playback;
    switch (command) {
        case Command::ZoomIn: return view.axis.Zoom(std::pow(1.4, amount), view.zoomAnchor);
        case Command::ZoomOut: return view.axis.Zoom(std::pow(1.4, -amount), view.zoomAnchor);
        case Command::PanLeft: return view.axis.Pan(-0.1 * amount);
        case Command::PanRight: return view.axis.Pan(0.1 * amount);
        case Command::ScrollUp: view.scrollY -= static_cast<float>(60 * amount); return;
        case Command::ScrollDown: view.scrollY += static_cast<float>(60 * amount); return;
        case Command::FitSelection: return FitSelection(view);
        case Command::ShowAll: return view.axis.ShowAll();
        case Command::PreviousFrame: return StepToFrame(view, Direction::Back);
        case Command::NextFrame: return StepToFrame(view, Direction::Forward);
        case Command::WorstFrame:
            if (const auto& whole = view.sides[0].run->whole; whole && !whole->frames.empty())
                return view.GoToFrameOfCapture(whole->worstFrame);
            if (!view.sides[0].run->frames.empty()) view.ChooseFrame(view.sides[0].run->worstFrame);
            return;
        case Command::Prerequisite: return view.FollowDependency(Direction::Back);
        case Command::Dependent: return view.FollowDependency(Direction::Forward);
        case Command::PreviousMatch: return workspace.StepToMatch(Direction::Back);
        case Command::NextMatch: return workspace.StepToMatch(Direction::Forward);
        case Command::Dismiss: return DismissOne(view);
        case Command::PlayOrPause: return playback.IsPlaying() ? playback.Pause() : view.Play();
        case Command::Stop: return playback.Stop();
        case Command::PreviousEvent: return view.StepToEvent(Direction::Back);
        case Command::NextEvent: return view.StepToEvent(Direction::Forward);
        case Command::Slower: return playback.SetNsPerSecond(playback.NsPerSecond() / 2);
        case Command::Faster: return playback.SetNsPerSecond(playback.NsPerSecond() * 2);
        case Command::ToggleLoop: playback.loops = !playback.loops; return;
        case Command::ToggleCriticalPath: view.showsCriticalPath = !view.showsCriticalPath; return;
        case Command::ToggleArrows: view.showsAllArrows = !view.showsAllArrows; return;
        case Command::ToggleColouring:
            view.colouring = view.colouring == Colouring::ByName ? Colouring::ByState : Colouring::ByName;
            return;
        case Command::ShowSummary: view.tab = Tab::Summary; return;
        case Command::ShowPlayhead: view.tab = Tab::Playhead; return;
        case Command::ShowNames: view.tab = Tab::Names; return;
        case Command::ShowComparison: view.tab = Tab::Compare; return;
        case Command::FollowOrPause: return workspace.FollowOrPause();
        case Command::SaveLiveRun: return workspace.SaveLiveRun();
        case Command::Reload: return workspace.Reload();
        case Command::CloseComparison: return workspace.CloseComparison();
    }
}

}  // namespace chika::viewer
