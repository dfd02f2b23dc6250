#include "panels/connect_dialog.hpp"

#include <imgui.h>
#include <imgui_stdlib.h>

#include "panels/widgets.hpp"

namespace chika::viewer {

void ConnectDialog::Draw(Workspace& workspace) {
    const char* title = "Connect to a running program";
    if (m_open && !ImGui::IsPopupOpen(title)) ImGui::OpenPopup(title);
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos({screen.x / 2, screen.y / 2}, ImGuiCond_Always, {0.5F, 0.5F});
    ImGui::SetNextWindowSize({std::min(Em() * 32, screen.x * 0.9F), Em() * 5.8F});
    if (!ImGui::BeginPopupModal(title, nullptr, ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove)) return;

    FittedText("Type the HOST:PORT of the program's LiveServer.", colours::kQuietText);
    if (std::exchange(m_wantsFocus, false)) ImGui::SetKeyboardFocusHere();
    ImGui::SetNextItemWidth(-Em() * 10.5F);
    bool entered = ImGui::InputText("##address", &m_address,
                                    ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
    ImGui::SameLine();
    entered |= ImGui::Button("Connect");
    ImGui::SameLine();
    if (ImGui::Button("Cancel") || entered) m_open = false;
    if (entered) workspace.Connect(m_address);
    if (!m_open) ImGui::CloseCurrentPopup();
    ImGui::EndPopup();
}

}  // namespace chika::viewer
