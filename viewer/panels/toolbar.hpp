#pragma once

#include "panels/menus.hpp"

namespace chika::viewer {

// The menus, and under them the controls for the playback, the highlights and the search.
class Toolbar {
public:
    // Performs the commands that are chosen. For anything else, returns the key that does the same.
    std::string_view Draw(Workspace& workspace);
    void FocusSearch() { m_focusesSearch = true; }

    Menus menus;

private:
    void DrawSearch(Workspace& workspace);

    bool m_focusesSearch = false;
};

}  // namespace chika::viewer
