#pragma once

#include "panels/connect_dialog.hpp"
#include "panels/graph_panel.hpp"
#include "panels/names_panel.hpp"
#include "panels/open_dialog.hpp"
#include "panels/scenario_panel.hpp"
#include "panels/start_screen.hpp"
#include "panels/timeline_panel.hpp"
#include "panels/toolbar.hpp"

namespace chika::viewer {

// All that the window shows.
class Screen {
public:
    explicit Screen(Workspace& workspace) : m_workspace(workspace) {}

    // Between ImGui's NewFrame and Render.
    void Draw();
    // Takes a key by its name, as in keys.hpp. For a key that is held, `amount` is the size of the step.
    void Press(std::string_view key, double amount = 1);

    // Whether characters go to a text field, and are not shortcuts.
    bool TakesText() const;
    // Whether Up and Down move through a list, one row for each press, and do not scroll the lanes.
    bool ShowsList() const;
    bool HasOpenMenu() const { return m_toolbar.menus.IsOpen(); }
    // A text field is about to get or give up the keyboard, so what is typed now would be lost.
    bool IsFocusing() const { return m_focusFrames > 0; }
    bool WantsToQuit() const { return m_quits; }
    float TextScale() const { return m_textScale; }
    // Users' text that may be drawn, other than the names in a run. The font must have its characters.
    std::string Texts() const;
    const TimelinePanel::Drawn& Timeline() const { return m_timeline.LastDrawn(); }
    const GraphPanel& Graph() const { return m_graph; }

private:
    void PressInField(std::string_view key);
    void PressShortcut(std::string_view key, double amount);
    void DrawTabButtons();
    void DrawPanels(Rect area);
    void DrawTabs();
    void DrawKeyList();

    Workspace& m_workspace;
    Toolbar m_toolbar;
    TimelinePanel m_timeline;
    NamesPanel m_names{false};
    NamesPanel m_differences{true};
    GraphPanel m_graph;
    ScenarioPanel m_scenario;
    StartScreen m_start;
    OpenDialog m_openDialog;
    ConnectDialog m_connectDialog;
    std::optional<float> m_timelineShare;  // of the height, once the user has moved the divider
    float m_textScale = 1;
    int m_focusFrames = 0;
    bool m_runsScenario = false;  // after the next Draw, in which the field takes the characters typed before Enter
    bool m_listsKeys = false;
    bool m_quits = false;
};

}  // namespace chika::viewer
