#pragma once

#include "panels/widgets.hpp"
#include "state/workspace.hpp"

namespace chika::viewer {

// What the window shows while nothing is open: the ways to open something, the recent files and the shipped scenarios.
class StartScreen {
public:
    // Returns whether the key was meant for the list.
    bool Press(std::string_view key);
    // Opens the file that has been chosen. For a row that opens a dialog, it returns that dialog's key instead.
    std::string_view Draw(Workspace& workspace);
    // The next Draw lists the files again.
    void Forget() { *this = {}; }
    // The paths that it shows, whose characters the font must have.
    const std::string& Texts() const { return m_texts; }

private:
    struct Entry {
        const char* heading;  // of its group
        std::string name;
        std::string detail;
        std::filesystem::path path{};
        std::string_view key{};
    };

    void List(const Workspace& workspace);

    std::vector<Entry> m_entries;
    std::string m_texts;
    ListCursor m_cursor;
    bool m_chooses = false;
};

}  // namespace chika::viewer
