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
    Dismiss,  // the error, or else the search, the selection, the range or the playback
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
    FollowOrPause,
    SaveLiveRun,
    Reload,
    CloseComparison,
};

// `amount` scales zooming, panning and scrolling, for a key that is held.
void Perform(Workspace& workspace, Command command, double amount = 1);

}  // namespace chika::viewer
