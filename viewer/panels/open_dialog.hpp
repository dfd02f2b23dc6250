#pragma once

#include "panels/widgets.hpp"
#include "state/workspace.hpp"

namespace chika::viewer {

// Chooses a trace or a scenario, either from the list of a folder or by its typed path.
class OpenDialog {
public:
    void Show(const View& view, size_t side);
    void Press(std::string_view key);
    bool IsOpen() const { return m_open; }
    void Draw(Workspace& workspace);
    // The paths that it shows, whose characters the font must have.
    const std::string& Texts() const { return m_texts; }

private:
    struct Entry {
        bool isFile;
        std::string label;
        std::filesystem::path path;

        auto operator<=>(const Entry&) const = default;
    };

    void List(const std::filesystem::path& folder);
    void Choose(Workspace& workspace, const std::filesystem::path& path);

    bool m_open = false;
    bool m_wantsFocus = false;
    size_t m_side = 0;
    std::filesystem::path m_folder;
    std::vector<Entry> m_entries;
    ListCursor m_cursor;
    bool m_choosesRow = false;
    std::string m_typed;
    std::string m_problem;
    std::string m_texts;
};

}  // namespace chika::viewer
