#include "state/commands.hpp"

namespace chika::viewer {
namespace {

// Steps from the chosen frame. If none is chosen, it chooses the frame in the middle of the view.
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
    if (view.whatIf) return view.EndWhatIf();
    if (view.Range()) return view.SetRange(std::nullopt);
    view.playback.Stop();
}

void FitSelection(View& view) {
    const std::optional<TimeRange> range = view.SelectedRange() ? view.SelectedRange() : view.Range();
    if (range) view.axis.Fit(*range);
    view.scrollToSelection = true;
}

void HideSelectedLane(View& view) {
    const Selection selection = view.Selected();
    if (selection.slice == kNone) return;
    Side& side = view.sides[selection.side];
    side.laneModes[side.run->trace.slices[selection.slice].thread] = LaneMode::Hidden;
    view.Deselect();
}

void StepThreads(Workspace& workspace, Direction direction) {
    View& view = workspace.view;
    if (view.tab == Tab::Scenario && workspace.scenario) {
        workspace.scenario->settings.threads = StepThreadCount(workspace.scenario->NextThreadCount(), direction);
        return;
    }
    view.ShowTab(Tab::WhatIf);
    view.whatIf->threads = StepThreadCount(view.whatIf->threads, direction);
}

// Doubles the speed of the selected job's name. With no job selected, it takes the name with the greatest gain.
void SpeedUpName(View& view) {
    constexpr double kGreatestFactor = 64;
    view.ShowTab(Tab::WhatIf);
    const Selection& selection = view.Selected();
    std::string name;
    if (selection.job != kNone) {
        const Trace& trace = view.sides[selection.side].run->trace;
        name = trace.names[trace.jobs[selection.job].name];
    } else if (view.choices && !view.choices->names.empty()) {
        name = view.choices->names[0].name;
    } else {
        return;
    }
    double& factor = view.whatIf->speedups.try_emplace(name, 1).first->second;
    factor = std::min(factor * 2, kGreatestFactor);
}

// Drops the dependency of the selected job on the prerequisite that ended last, or puts it back.
void DropDependency(View& view) {
    const Selection& selection = view.Selected();
    if (selection.job == kNone) return;
    const Trace& trace = view.sides[selection.side].run->trace;
    if (trace.prerequisites[selection.job].empty()) return;
    const JobIndex last = std::ranges::max(trace.prerequisites[selection.job], {},
                                           [&](JobIndex each) { return trace.jobs[each].finishNs; });
    const NamePair names{trace.names[trace.jobs[last].name], trace.names[trace.jobs[selection.job].name]};
    view.ShowTab(Tab::WhatIf);
    if (view.whatIf->without.erase(names) == 0) view.whatIf->without.insert(names);
}

void NextEngine(Workspace& workspace) {
    if (!workspace.scenario) return;
    workspace.view.ShowTab(Tab::Scenario);
    size_t& engine = workspace.scenario->settings.engine;
    engine = (engine + 1) % std::size(kEngines);
}

}  // namespace

void Perform(Workspace& workspace, Command command, double amount) {
    if (command == Command::Dismiss && !workspace.error.empty()) return workspace.error.clear();
    if (command == Command::Dismiss && workspace.IsRunningScenario()) return workspace.CancelScenario();
    if (command == Command::Reload) return workspace.Reload();
    if (command == Command::CloseAll) return workspace.CloseAll();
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
        case Command::ShowSummary: return view.ShowTab(Tab::Summary);
        case Command::ShowPlayhead: return view.ShowTab(Tab::Playhead);
        case Command::ShowNames: return view.ShowTab(Tab::Names);
        case Command::ShowComparison: return view.ShowTab(Tab::Compare);
        case Command::ShowGraph: return view.ShowTab(Tab::Graph);
        case Command::ShowWhatIf: return view.ShowTab(Tab::WhatIf);
        case Command::ShowScenario: return view.ShowTab(Tab::Scenario);
        case Command::ToggleShrinking: view.shrinksLanes = !view.shrinksLanes; return;
        case Command::HideSelectedLane: return HideSelectedLane(view);
        case Command::ShowHiddenLanes: return view.ShowHiddenLanes();
        case Command::SaveGraph: return workspace.SaveGraph();
        case Command::FewerThreads: return StepThreads(workspace, Direction::Back);
        case Command::MoreThreads: return StepThreads(workspace, Direction::Forward);
        case Command::SpeedUpName: return SpeedUpName(view);
        case Command::DropDependency: return DropDependency(view);
        case Command::NextEngine: return NextEngine(workspace);
        case Command::FollowOrPause: return workspace.FollowOrPause();
        case Command::SaveLiveRun: return workspace.SaveLiveRun();
        case Command::Reload:
        case Command::CloseAll: return;  // done above, since they need no run
        case Command::CloseComparison: return workspace.CloseComparison();
    }
}

}  // namespace chika::viewer
