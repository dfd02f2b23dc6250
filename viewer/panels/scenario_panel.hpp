#pragma once

#include "state/workspace.hpp"

namespace chika::viewer {

// The Scenario tab: the settings for the next run, beside the results of the runs so far.
class ScenarioPanel {
public:
    void Draw(Workspace& workspace);
    // Gives the keyboard to the first parameter.
    void FocusValues() { m_focusesValues = true; }
    // Whether a parameter had the keyboard when the tab was last drawn.
    bool IsEditing() const { return m_isEditing; }

private:
    void DrawSettings(ScenarioSession& session);

    bool m_isEditing = false;
    bool m_focusesValues = false;
};

}  // namespace chika::viewer
