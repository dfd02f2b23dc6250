#pragma once

#include "panels/widgets.hpp"
#include "state/commands.hpp"

namespace chika::viewer {

// The menus of the menu bar. They work with the pointer and with the keyboard.
class Menus {
public:
    // Returns whether the key was meant for the menus. While one is open, every key is.
    bool Press(std::string_view key, const Workspace& workspace);
    // Performs the command that has been chosen. For an item that is no command, it returns the item's key instead.
    std::string_view Draw(Workspace& workspace);
    bool IsOpen() const { return m_open.has_value(); }

private:
    std::optional<size_t> m_open;
    ListCursor m_cursor;
    // Keys arrive between frames, so these wait for the next Draw.
    bool m_opens = false;
    bool m_chooses = false;
};

}  // namespace chika::viewer
