#include "panels/menus.hpp"

#include "panels/keys.hpp"

namespace chika::viewer {
namespace {

struct MenuItem {
    const char* title;
    const char* key;
    std::optional<Command> command{};
    bool isEnabled = true;
    bool isChecked = false;
    bool endsGroup = false;
};

constexpr const char* kMenuTitles[] = {"File", "View", "Help"};

std::vector<MenuItem> ItemsOfMenu(size_t menu, const Workspace& workspace) {
    const View& view = workspace.view;
    const bool open = view.SideCount() > 0;
    std::vector<MenuItem> items;
    const auto add = [&](const char* title, Command command, bool enabled, bool checked = false) {
        items.push_back({title, KeyOfCommand(command), command, enabled, checked});
    };
    if (menu == 0) {
        items.push_back({"Open...", "Ctrl+O"});
        items.push_back({"Compare with...", "Ctrl+Shift+O", std::nullopt, open});
        items.push_back({"Connect to a program...", "Ctrl+K"});
        add(workspace.scenario ? "Run the scenario again" : "Reload", Command::Reload, open || workspace.scenario);
        items.back().endsGroup = true;
        add("Save the live capture", Command::SaveLiveRun, open && workspace.IsLive());
        add("Save the graph as DOT", Command::SaveGraph, view.graph && !view.graph->nodes.empty());
        items.back().endsGroup = true;
        add(view.whatIf ? "End the simulation" : "Close the comparison", Command::CloseComparison,
            view.SideCount() == 2 || view.whatIf);
        add("Close all", Command::CloseAll, open || workspace.IsLive());
        items.push_back({"Quit", "Ctrl+Q"});
    } else if (menu == 1) {
        add("Show all", Command::ShowAll, open);
        add("Fit the selection", Command::FitSelection, view.SelectedRange() || view.Range());
        add("Go to the slowest frame", Command::WorstFrame, open && !view.sides[0].run->frames.empty());
        items.back().endsGroup = true;
        add("Critical path", Command::ToggleCriticalPath, open, view.showsCriticalPath);
        add("Arrows for all jobs", Command::ToggleArrows, open, view.showsAllArrows);
        add("Colour by state", Command::ToggleColouring, open, view.colouring == Colouring::ByState);
        items.back().endsGroup = true;
        add("Shrink the lanes to fit", Command::ToggleShrinking, open, view.shrinksLanes);
        add("Hide the selection's lane", Command::HideSelectedLane, view.Selected().slice != kNone);
        add("Show the hidden lanes", Command::ShowHiddenLanes, view.HiddenLaneCount() > 0);
        items.back().endsGroup = true;
        items.push_back({"Larger text", "Ctrl++"});
        items.push_back({"Smaller text", "Ctrl+-"});
    } else {
        items.push_back({"Keys", "?"});
    }
    return items;
}

// Returns whether it was clicked.
bool ShowMenuItem(const MenuItem& item, bool isHighlighted) {
    if (isHighlighted) {
        const ImVec2 at = ImGui::GetCursorScreenPos();
        const float margin = ImGui::GetStyle().ItemSpacing.y / 2;
        ImGui::GetWindowDrawList()->AddRectFilled(
            {ImGui::GetWindowPos().x, at.y - margin},
            {ImGui::GetWindowPos().x + ImGui::GetWindowWidth(), at.y + Em() + margin},
            ImGui::GetColorU32(ImGuiCol_Header));
    }
    const bool clicked = ImGui::MenuItem(item.title, item.key, item.isChecked, item.isEnabled);
    if (item.endsGroup) ImGui::Separator();
    return clicked;
}

}  // namespace

bool Menus::Press(std::string_view key, const Workspace& workspace) {
    constexpr size_t kCount = std::size(kMenuTitles);
    if (!m_open && key != "F10") return false;
    if (m_open && (key == "Esc" || key == "F10")) {
        m_open.reset();
        return true;
    }
    if (key == "F10" || key == "Left" || key == "Right") {
        m_open = !m_open ? 0 : (*m_open + (key == "Left" ? kCount - 1 : 1)) % kCount;
        m_opens = true;
        m_cursor.Reset();
        key = "Down";
    }
    const std::vector<MenuItem> items = ItemsOfMenu(*m_open, workspace);
    // Every menu has an item that is always enabled, so this ends.
    while (m_cursor.Press(key, items.size()) && !items[*m_cursor.Row()].isEnabled) continue;
    m_chooses = key == "Enter" || key == "Space";
    return true;
}

std::string_view Menus::Draw(Workspace& workspace) {
    const bool opens = std::exchange(m_opens, false) && m_open;
    if (opens) ImGui::OpenPopup(kMenuTitles[*m_open]);
    const bool chooses = std::exchange(m_chooses, false);
    const std::optional<size_t> wanted = std::exchange(m_open, std::nullopt);
    std::optional<MenuItem> chosen;
    for (size_t menu = 0; menu < std::size(kMenuTitles); ++menu) {
        if (!ImGui::BeginMenu(kMenuTitles[menu])) continue;
        const bool wasDismissed = !wanted && !ImGui::IsWindowAppearing();
        if (wanted != menu) m_cursor.Reset();  // the pointer has opened it
        const std::vector<MenuItem> items = ItemsOfMenu(menu, workspace);
        for (size_t index = 0; index < items.size(); ++index) {
            const bool isHighlighted = m_cursor.Row() == index;
            if (ShowMenuItem(items[index], isHighlighted) || (isHighlighted && chooses && items[index].isEnabled)) {
                chosen = items[index];
            }
        }
        if (chosen || wasDismissed) {
            ImGui::CloseCurrentPopup();
        } else {
            m_open = menu;
        }
        ImGui::EndMenu();
    }
    if (chosen && chosen->command) Perform(workspace, *chosen->command);
    return chosen && !chosen->command ? chosen->key : "";
}

}  // namespace chika::viewer
