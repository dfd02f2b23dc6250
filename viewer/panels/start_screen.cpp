#include "panels/start_screen.hpp"

#include "model/text.hpp"

namespace chika::viewer {

void StartScreen::List(const Workspace& workspace) {
    m_entries = {{"Start",
                  "Open a trace or a scenario...",
                  "Ctrl+O, or drop it here. Drop two traces to compare them.",
                  {},
                  "Ctrl+O"},
                 {"Start",
                  "Connect to a running game...",
                  "Ctrl+K. The viewer follows the game until it has a hitch.",
                  {},
                  "Ctrl+K"}};
    for (const std::filesystem::path& path : workspace.Recent()) {
        m_entries.push_back(
            {"Recent files", LabelFor(ToUtf8(path.filename())), LabelFor(ToUtf8(path.parent_path())), path});
    }
    for (const ScenarioFile& file : ShippedScenarios()) {
        m_entries.push_back(
            {"Run a shipped scenario", LabelFor(ToUtf8(file.path.stem())), file.description, file.path});
    }
    for (const Entry& entry : m_entries) m_texts += entry.name + entry.detail;
}

bool StartScreen::Press(std::string_view key) {
    m_chooses = key == "Enter";
    return m_chooses || m_cursor.Press(key, m_entries.size());
}

std::string_view StartScreen::Draw(Workspace& workspace) {
    if (workspace.view.follows) {
        ImGui::SetCursorPosY(ImGui::GetWindowHeight() * 0.4F);
        FittedText("Waiting for the program's first jobs. Ctrl+W gives up.", colours::kText, Align::Centre);
        return "";
    }
    if (m_entries.empty()) List(workspace);
    const float width = std::min(Em() * 66, ImGui::GetContentRegionAvail().x);
    ImGui::SetCursorPosX((ImGui::GetWindowWidth() - width) / 2);
    ImGui::BeginChild("start", {width, 0});
    const Entry* chosen = std::exchange(m_chooses, false) && m_cursor.Row() ? &m_entries[*m_cursor.Row()] : nullptr;
    for (size_t index = 0; index < m_entries.size(); ++index) {
        const Entry& entry = m_entries[index];
        if (index == 0 || std::string_view(entry.heading) != m_entries[index - 1].heading) {
            ImGui::NewLine();
            Heading(entry.heading);
        }
        ImGui::PushID(static_cast<int>(index));
        if (ClickableRow(m_cursor.Row() == index)) chosen = &entry;
        ImGui::PopID();
        FittedText(entry.name, colours::kLink);
        ImGui::SameLine(std::max(Em() * 16, ImGui::GetItemRectSize().x + Em()));
        FittedText(entry.detail, colours::kQuietText);
        if (m_cursor.Row() == index && m_cursor.TakeMove()) ImGui::SetScrollHereY();
    }
    ImGui::EndChild();
    if (chosen == nullptr) return "";
    if (chosen->key.empty()) workspace.Open(0, chosen->path);
    return chosen->key;
}

}  // namespace chika::viewer
