#include "panels/theme.hpp"

#include <imgui.h>

#include "draw/palette.hpp"

namespace chika::viewer {

void ApplyTheme(float scale) {
    using namespace colours;
    ImGuiStyle& style = ImGui::GetStyle();
    style = ImGuiStyle();
    style.WindowPadding = {8, 6};
    style.FramePadding = {7, 3};
    style.ItemSpacing = {7, 4};
    style.CellPadding = {5, 2};
    style.FrameRounding = style.GrabRounding = style.PopupRounding = style.ScrollbarRounding = 3;
    style.ScrollbarSize = 11;
    style.WindowBorderSize = 0;
    style.ScaleAllSizes(scale);
    style.WindowMinSize = {1, 1};

    const auto set = [&](Colour colour, std::initializer_list<ImGuiCol> uses) {
        for (const ImGuiCol use : uses) style.Colors[use] = ImGui::ColorConvertU32ToFloat4(colour);
    };
    set(kText, {ImGuiCol_Text});
    set(kQuietText, {ImGuiCol_TextDisabled});
    set(kWindow, {ImGuiCol_WindowBg, ImGuiCol_ScrollbarBg});
    set(kRaised, {ImGuiCol_MenuBarBg, ImGuiCol_PopupBg, ImGuiCol_TableHeaderBg});
    set(kRule, {ImGuiCol_Border, ImGuiCol_Separator, ImGuiCol_Button, ImGuiCol_FrameBg, ImGuiCol_TitleBg,
                ImGuiCol_TitleBgActive, ImGuiCol_TableBorderLight, ImGuiCol_TableBorderStrong});
    set(Rgb(0x475061),
        {ImGuiCol_ButtonHovered, ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_ScrollbarGrab});
    set(Faded(kAccent, 0.2F), {ImGuiCol_HeaderHovered});
    set(Faded(kAccent, 0.3F), {ImGuiCol_Header, ImGuiCol_SliderGrab});
    set(Faded(kAccent, 0.45F), {ImGuiCol_HeaderActive, ImGuiCol_ButtonActive});
    set(kAccent, {ImGuiCol_CheckMark, ImGuiCol_SliderGrabActive, ImGuiCol_PlotHistogram});
    set(Faded(kWhite, 0.025F), {ImGuiCol_TableRowBgAlt});
    set(Faded(kInk, 0.6F), {ImGuiCol_ModalWindowDimBg});
}

}  // namespace chika::viewer
