#include "panels/screen.hpp"

#include "model/text.hpp"
#include "panels/keys.hpp"
#include "panels/panels.hpp"
#include "panels/widgets.hpp"
#include "panels/words.hpp"

namespace chika::viewer {
namespace {

constexpr ImGuiWindowFlags kFixedPane = ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize |
                                        ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoBringToFrontOnFocus |
                                        ImGuiWindowFlags_NoFocusOnAppearing;
constexpr ImGuiWindowFlags kUnscrolled = ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse;
// ImGui gives a field the keyboard two frames after it is asked to, and reports that in the third. Taking the keyboard
// away takes as long.
constexpr int kFramesToFocus = 4;

void BeginPane(const char* id, Rect rect, ImGuiWindowFlags flags, bool padded = true) {
    ImGui::SetNextWindowPos({rect.left, rect.top});
    ImGui::SetNextWindowSize({std::max(rect.Width(), 1.0F), std::max(rect.Height(), 1.0F)});
    if (!padded) ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {0, 0});
    ImGui::Begin(id, nullptr, kFixedPane | flags);
    if (!padded) ImGui::PopStyleVar();
}

void BeginNotice(const char* id, float top, float width, Colour background) {
    ImGui::SetNextWindowPos({ImGui::GetIO().DisplaySize.x / 2, top}, ImGuiCond_Always, {0.5F, 0});
    ImGui::SetNextWindowSize({std::min(width, ImGui::GetIO().DisplaySize.x * 0.95F), 0});
    ImGui::PushStyleColor(ImGuiCol_WindowBg, background);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {Em(), Em() * 0.7F});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, Em() / 3);
    ImGui::Begin(id, nullptr,
                 ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove |
                     ImGuiWindowFlags_NoFocusOnAppearing);
    ImGui::PopStyleVar(2);
    ImGui::PopStyleColor();
}

void ShowNotices(Workspace& workspace, float top) {
    if (!workspace.error.empty()) {
        BeginNotice("error", top, Em() * 44, Rgb(0x6B2429));
        WrappedText(workspace.error, colours::kWhite);
        if (ImGui::Button("Dismiss")) workspace.error.clear();
        top += ImGui::GetWindowHeight() + Em() / 2;
        ImGui::End();
    }
    if (const auto progress = workspace.LoadingProgress()) {
        BeginNotice("progress", top, Em() * 28, colours::kRaised);
        FittedText(progress->text);
        if (progress->share) {
            ImGui::ProgressBar(*progress->share, {-1, Em() / 2}, "");
        } else if (ImGui::Button("Cancel (Esc)")) {
            workspace.CancelScenario();
        }
        ImGui::End();
    }
}

void ShowTabButton(View& view, const char* title, Tab tab) {
    const bool chosen = view.tab == tab;
    ImGui::PushStyleColor(ImGuiCol_Button, chosen ? colours::kRaised : 0);
    ImGui::PushStyleColor(ImGuiCol_Text, chosen ? colours::kText : colours::kQuietText);
    if (ImGui::Button(title)) view.ShowTab(tab);
    ImGui::PopStyleColor(2);
    if (chosen) {
        const ImVec2 corner = ImGui::GetItemRectMax();
        ImGui::GetWindowDrawList()->AddRectFilled({ImGui::GetItemRectMin().x, corner.y - 2}, corner, colours::kAccent);
    }
    ImGui::SameLine(0, 2);
}

}  // namespace

bool Screen::TakesText() const {
    return m_openDialog.IsOpen() || m_connectDialog.IsOpen() || ImGui::GetIO().WantTextInput;
}

bool Screen::ShowsList() const {
    return m_openDialog.IsOpen() || HasOpenMenu() || m_workspace.view.SideCount() == 0;
}

std::string Screen::Texts() const {
    const View& view = m_workspace.view;
    const auto progress = m_workspace.LoadingProgress();
    std::string texts = m_workspace.error + m_workspace.notice + view.search + (progress ? progress->text : "") +
                        (m_openDialog.IsOpen() ? m_openDialog.Texts() : "") + m_start.Texts();
    if (view.source) {
        for (const std::string& line : view.source->lines) texts += line;
    }
    if (const auto& scenario = m_workspace.scenario) {
        texts += scenario->file.description + DescribeCase(scenario->file, scenario->settings, 1);
    }
    return texts;
}

void Screen::Press(std::string_view key, double amount) {
    if (TakesText() && (key == "Enter" || key == "Esc")) m_focusFrames = kFramesToFocus;
    if (key == "Ctrl+Q") {
        m_quits = true;
    } else if (key == "Ctrl++" || key == "Ctrl+-" || key == "Ctrl+0") {
        m_textScale = key == "Ctrl+0" ? 1 : std::clamp(m_textScale + (key == "Ctrl++" ? 0.125F : -0.125F), 0.75F, 3.0F);
    } else if (m_openDialog.IsOpen()) {
        m_openDialog.Press(key);
        // Entering a folder takes the keyboard from the field and then gives it back.
        if (key == "Enter") m_focusFrames = kFramesToFocus + 1;
    } else if (m_connectDialog.IsOpen()) {
        if (key == "Esc") m_connectDialog.Close();
    } else if (!TakesText() && m_toolbar.menus.Press(key, m_workspace)) {
        m_listsKeys = false;
    } else if (key == "Ctrl+O" || key == "Ctrl+Shift+O" || key == "Ctrl+K") {
        m_listsKeys = false;
        key == "Ctrl+K" ? m_connectDialog.Show() : m_openDialog.Show(m_workspace.view, key == "Ctrl+O" ? 0 : 1);
        m_focusFrames = kFramesToFocus;
    } else if (TakesText() && key != "F5") {
        PressInField(key);
    } else {
        PressShortcut(key, amount);
    }
}

void Screen::PressInField(std::string_view key) {
    if (m_workspace.view.tab != Tab::Scenario || !m_scenario.IsEditing()) {
        if (key == "Esc") m_workspace.view.search.clear();
    } else if (key == "Enter") {
        m_runsScenario = true;
    } else if (key == "Tab") {
        m_focusFrames = kFramesToFocus;
    }
}

void Screen::PressShortcut(std::string_view key, double amount) {
    View& view = m_workspace.view;
    if (view.SideCount() == 0 && m_start.Press(key)) return;
    const bool hasParameters = m_workspace.scenario && !m_workspace.scenario->file.parameters.empty();
    if (key == "?" || key == "F1" || (key == "Esc" && m_listsKeys)) {
        m_listsKeys = !m_listsKeys;
    } else if ((key == "/" || key == "Ctrl+F") && view.SideCount() > 0) {
        m_listsKeys = false;
        m_toolbar.FocusSearch();
        m_focusFrames = kFramesToFocus;
    } else if (key == "V" && hasParameters && view.SideCount() > 0) {
        view.ShowTab(Tab::Scenario);
        m_scenario.FocusValues();
        m_focusFrames = kFramesToFocus;
    } else if (const std::optional<Command> command = CommandOfKey(key)) {
        Perform(m_workspace, *command, amount);
    }
}

void Screen::DrawTabButtons() {
    View& view = m_workspace.view;
    ShowTabButton(view, "Summary", Tab::Summary);
    ShowTabButton(view, "At the playhead", Tab::Playhead);
    ShowTabButton(view, "By name", Tab::Names);
    ShowTabButton(view, "Compare", Tab::Compare);
    ShowTabButton(view, "Graph", Tab::Graph);
    ShowTabButton(view, "What if", Tab::WhatIf);
    if (m_workspace.scenario || view.tab == Tab::Scenario) ShowTabButton(view, "Scenario", Tab::Scenario);
    ImGui::SameLine(0, Em());
    if (view.Range()) {
        if (ImGui::Button("Whole run")) view.SetRange(std::nullopt);
        ImGui::SameLine();
    }
    if (view.tab == Tab::Playhead) return Text(FormatTime(view.playback.NowNs()), colours::kPlayhead);
    if (view.tab == Tab::Scenario || view.tab == Tab::Graph) return Text("");
    const bool onlyFirst = view.tab == Tab::Names && view.SideCount() == 2;
    const bool byFrame = view.tab == Tab::Compare && !view.Frame() && ComparesByFrame(view.GetExtents());
    const bool showsSimulated = view.ShowsSimulation() && (view.tab == Tab::Compare || view.tab == Tab::Summary);
    Text(std::string(showsSimulated ? "B is simulated, " : "") +
             (onlyFirst ? "of A, for "
              : byFrame ? "for each frame of "
                        : "for ") +
             ExtentWords(view),
         view.Range() ? colours::kAccent : colours::kQuietText);
}

void Screen::DrawTabs() {
    View& view = m_workspace.view;
    DrawTabButtons();
    ImGui::BeginChild(static_cast<ImGuiID>(view.tab) + 1, {0, 0}, {}, view.tab == Tab::Graph ? kUnscrolled : 0);
    if (view.tab == Tab::Graph) m_graph.Draw(m_workspace);
    if (view.tab == Tab::WhatIf) ShowWhatIfPanel(view);
    if (view.tab == Tab::Scenario) m_scenario.Draw(m_workspace);
    if (view.tab == Tab::Summary) ShowSummaryPanel(view);
    if (view.tab == Tab::Playhead) ShowPlayheadPanel(view);
    if (view.tab == Tab::Names) m_names.Draw(view);
    if (view.tab == Tab::Compare && view.SideCount() == 2) m_differences.Draw(view);
    if (view.tab == Tab::Compare && view.SideCount() == 1) {
        WrappedText("A second trace is shown on the same time axis, with a table of the differences by name.",
                    colours::kQuietText);
        if (ImGui::Button("Compare with...")) Press("Ctrl+Shift+O");
    }
    ImGui::EndChild();
}

void Screen::DrawPanels(Rect area) {
    View& view = m_workspace.view;
    const float thickness = std::round(Em() / 3);
    // A graph needs height, so its tab gets more of the window.
    const float roomForTabs = std::max(Em() * 15.5F, area.Height() * 0.3F);
    const float most =
        view.tab == Tab::Graph ? area.Height() * 0.45F : std::max(area.Height() - roomForTabs, area.Height() * 0.6F);
    const float natural = std::clamp(TimelinePanel::WantedHeight(view), area.Height() * 0.4F, most);
    const float wanted = m_timelineShare ? *m_timelineShare * area.Height() : natural;
    const float divider = std::floor(area.top + std::max(std::min(wanted, area.Height() - thickness), Em() * 7));

    BeginPane("timeline", {area.left, area.top, area.right, divider}, kUnscrolled, false);
    m_timeline.Draw(view);
    ImGui::End();

    BeginPane("divider", {area.left, divider, area.right, divider + thickness}, kUnscrolled, false);
    const Rect bar = Reserve("divider", thickness);
    const bool grasped = ImGui::IsItemHovered() || ImGui::IsItemActive();
    ImGui::GetWindowDrawList()->AddRectFilled({bar.left, bar.top}, {bar.right, bar.bottom},
                                              grasped ? colours::kAccent : colours::kRule);
    if (grasped) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeNS);
    if (ImGui::IsItemActive()) m_timelineShare = (ImGui::GetMousePos().y - area.top - thickness / 2) / area.Height();
    ImGui::End();

    const float inspectorLeft = std::floor(area.right - std::min(area.Width() * 0.29F, Em() * 32));
    BeginPane("tabs", {area.left, divider + thickness, inspectorLeft - 1, area.bottom}, kUnscrolled);
    DrawTabs();
    ImGui::End();
    BeginPane("inspector", {inspectorLeft, divider + thickness, area.right, area.bottom}, 0);
    ShowInspector(view);
    ImGui::End();
}

void Screen::DrawKeyList() {
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos({screen.x / 2, screen.y / 2}, ImGuiCond_Always, {0.5F, 0.5F});
    ImGui::SetNextWindowSize({std::min(Em() * 57, screen.x * 0.96F), std::min(Em() * 38, screen.y * 0.96F)});
    ImGui::PushStyleColor(ImGuiCol_WindowBg, colours::kRaised);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {Em(), Em() * 0.7F});
    ImGui::Begin("Keys", &m_listsKeys,
                 ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoCollapse);
    ImGui::PopStyleVar();
    ImGui::PopStyleColor();
    ShowKeyList();
    ImGui::End();
}

void Screen::Draw() {
    m_focusFrames = std::max(m_focusFrames - 1, 0);
    const ImVec2 size = ImGui::GetIO().DisplaySize;
    const bool wasEmpty = m_workspace.view.SideCount() == 0;
    const float top = ImGui::GetFrameHeight() * 2 + ImGui::GetStyle().WindowPadding.y * 2;
    BeginPane("top", {0, 0, size.x, wasEmpty ? size.y : top}, kUnscrolled | ImGuiWindowFlags_MenuBar);
    const std::string_view menuKey = m_toolbar.Draw(m_workspace);
    const std::string_view startKey = wasEmpty ? m_start.Draw(m_workspace) : "";
    ImGui::End();
    for (const std::string_view key : {menuKey, startKey}) {
        if (!key.empty()) Press(key);
    }

    // A menu may just have closed the runs.
    if (m_workspace.view.SideCount() > 0) {
        m_start.Forget();
        DrawPanels({0, top, size.x, size.y});
    }
    if (std::exchange(m_runsScenario, false)) m_workspace.RunScenario();
    ShowNotices(m_workspace, top + Em() / 2);
    if (m_listsKeys) DrawKeyList();
    m_openDialog.Draw(m_workspace);
    m_connectDialog.Draw(m_workspace);
}

}  // namespace chika::viewer
