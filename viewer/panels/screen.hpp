#pragma once

#include "panels/names_panel.hpp"
#include "panels/open_dialog.hpp"
#include "panels/timeline_panel.hpp"
#include "panels/toolbar.hpp"

namespace chika::viewer {

// All that the window shows.
class Screen {
public:
    explicit Screen(Workspace& workspace) : m_workspace(workspace) {}

    // Between ImGui's NewFrame and Render.
    void Draw();
    // By its name in keys.hpp. An `amount` is for a key that is held.
    void Press(std::string_view key, double amount = 1);

    // Keys are for a text field or a dialog, not shortcuts.
    bool TakesText() const;
    // A text field is about to get or give up the keyboard, so what is typed now would be lost.
    bool IsFocusing() const { return m_focusFrames > 0; }
    bool WantsToQuit() const { return m_quits; }
    float TextScale() const { return m_textScale; }
    // Users' text that may be drawn and is not a run's.
    std::string Texts() const;
    const TimelinePanel::Drawn& Timeline() const { return m_timeline.LastDrawn(); }

private:
    void DrawPanels(Rect area);
    void DrawTabs();
    void DrawWelcome();
    void DrawKeyList();

    Workspace& m_workspace;
    Toolbar m_toolbar;
    TimelinePanel m_timeline;
    NamesPanel m_names{false};
    NamesPanel m_differences{true};
    OpenDialog m_openDialog;
    std::optional<float> m_timelineShare;  // of the height, once the user has moved the divider
    float m_textScale = 1;
    int m_focusFrames = 0;
    bool m_listsKeys = false;
    bool m_quits = false;
};

}  // namespace chika::viewer
