// What keys, menus and buttons do.
#pragma once

#include "state/workspace.hpp"

namespace chika::viewer {

enum class Command : uint8_t {
    ZoomIn,
    ZoomOut,
    PanLeft,
    PanRight,
    ScrollUp,
    ScrollDown,
    FitSelection,
    ShowAll,
    PreviousFrame,
    NextFrame,
    WorstFrame,
    Prerequisite,
    Dependent,
    PreviousMatch,
    NextMatch,
    Dismiss,  // clears one thing: the error, a running scenario, the search, the selection, and so on
    PlayOrPause,
    Stop,
    PreviousEvent,
    NextEvent,
    Slower,
    Faster,
    ToggleLoop,
    ToggleCriticalPath,
    ToggleArrows,
    ToggleColouring,
    ShowSummary,
    ShowPlayhead,
    ShowNames,
    ShowComparison,
    ShowGraph,
    ShowWhatIf,
    ShowScenario,
    ToggleShrinking,
    HideSelectedLane,
    ShowHiddenLanes,
    SaveGraph,
    // These two change the scenario's next run while its tab is shown, and otherwise the simulation.
    FewerThreads,
    MoreThreads,
    SpeedUpName,
    DropDependency,
    NextEngine,
    FollowOrPause,
    SaveLiveRun,
    Reload,
    CloseAll,
    CloseComparison,
};

// `amount` scales zooming, panning and scrolling, for a key that is held.
void Perform(Workspace& workspace, Command command, double amount = 1);

}  // namespace chika::viewer
