#include "panels/open_dialog.hpp"

#include <imgui.h>
#include <imgui_stdlib.h>

#include "model/text.hpp"
#include "panels/widgets.hpp"

namespace chika::viewer {

void OpenDialog::Show(const View& view, size_t side) {
    m_open = true;
    m_side = view.SideCount() == 0 ? 0 : side;
    if (m_folder.empty() && view.SideCount() > 0) m_folder = view.sides[0].run->path.parent_path();
    List(m_folder.empty() ? "." : m_folder);
}

void OpenDialog::Press(std::string_view key) {
    if (key == "Esc") m_open = false;
    if (key == "Enter") m_choosesRow = m_wantsFocus = true;
    m_cursor.Press(key, m_entries.size());
}

void OpenDialog::List(const std::filesystem::path& folder) {
    namespace fs = std::filesystem;
    std::error_code error;
    m_folder = fs::weakly_canonical(fs::absolute(folder, error), error);
    m_entries.clear();
    m_cursor.Reset();
    m_typed.clear();
    m_wantsFocus = true;
    m_texts = ToUtf8(m_folder);
    for (fs::directory_iterator entry(m_folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
        std::error_code brokenLink;
        const bool isFile = !entry->is_directory(brokenLink);
        const std::string label = LabelFor(ToUtf8(entry->path().filename()));
        const bool isTrace = ContainsText(label, ".chika") || ContainsText(label, ".json") ||
                             ContainsText(label, ".gz") || ContainsText(label, ".trace");
        if (label.starts_with('.') || (isFile && !isTrace)) continue;
        m_entries.push_back({isFile, isFile ? label : label + "/", entry->path()});
        m_texts += label;
    }
    m_problem = error ? error.message() : "";
    std::sort(m_entries.begin(), m_entries.end());
    if (m_folder.has_relative_path()) m_entries.insert(m_entries.begin(), {false, "../", m_folder.parent_path()});
}

void OpenDialog::Choose(Workspace& workspace, const std::filesystem::path& path) {
    if (std::error_code unknown; std::filesystem::is_directory(path, unknown)) return List(path);
    workspace.Open(m_side, path);
    m_open = false;
}

void OpenDialog::Draw(Workspace& workspace) {
    const char* title = m_side == 0 ? "Open a trace or a scenario###open" : "Compare with a trace###open";
    if (m_open && !ImGui::IsPopupOpen(title)) ImGui::OpenPopup(title);
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos({screen.x / 2, screen.y / 2}, ImGuiCond_Always, {0.5F, 0.5F});
    ImGui::SetNextWindowSize({std::min(Em() * 42, screen.x * 0.9F), std::min(Em() * 28, screen.y * 0.9F)});
    if (!ImGui::BeginPopupModal(title, nullptr, ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove)) return;

    FittedText(LabelFor(ToUtf8(m_folder)), colours::kQuietText);
    std::optional<std::filesystem::path> chosen;
    ImGui::BeginChild("entries", {0, -ImGui::GetFrameHeightWithSpacing()});
    ForVisibleRows(m_entries.size(), [&](size_t index) {
        const Entry& entry = m_entries[index];
        if (ClickableRow(m_cursor.Row() == index)) chosen = entry.path;
        FittedText(entry.label, entry.isFile ? colours::kText : colours::kLink);
    });
    if (m_cursor.TakeMove()) {
        ImGui::SetScrollY(static_cast<float>(*m_cursor.Row()) * ImGui::GetTextLineHeightWithSpacing() -
                          ImGui::GetWindowHeight() / 2);
    }
    if (!m_problem.empty()) WrappedText(m_problem, colours::kFailed);
    ImGui::EndChild();

    // Enter makes the field give up the keyboard, so it can take the keyboard again only in the next frame.
    const bool choosesRow = std::exchange(m_choosesRow, false);
    if (!choosesRow && std::exchange(m_wantsFocus, false)) ImGui::SetKeyboardFocusHere();
    ImGui::SetNextItemWidth(-Em() * 9);
    bool entered = ImGui::InputTextWithHint("##path", "Type a path, or choose with Up and Down", &m_typed,
                                            ImGuiInputTextFlags_EnterReturnsTrue);
    ImGui::SameLine();
    entered |= ImGui::Button("Open");
    ImGui::SameLine();
    if (ImGui::Button("Cancel")) m_open = false;
    if (entered && !m_typed.empty()) chosen = m_folder / PathFromUtf8(m_typed);
    if ((entered || choosesRow) && m_typed.empty() && m_cursor.Row()) chosen = m_entries[*m_cursor.Row()].path;
    if (chosen) Choose(workspace, *chosen);
    if (!m_open) ImGui::CloseCurrentPopup();
    ImGui::EndPopup();
}

}  // namespace chika::viewer
