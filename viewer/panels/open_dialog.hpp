#pragma once

#include "state/workspace.hpp"

namespace chika::viewer {

// Chooses a trace by its typed path or from a list of a folder.
class OpenDialog {
public:
    void Show(const View& view, size_t side);
    void Close() { m_open = false; }
    bool IsOpen() const { return m_open; }
    void Draw(Workspace& workspace);
    // What it shows of paths, for the font.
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
    std::string m_typed;
    std::string m_problem;
    std::string m_texts;
};

}  // namespace chika::viewer
