#include "panels/scenario_panel.hpp"

#include <imgui.h>
#include <imgui_stdlib.h>

#include "model/text.hpp"
#include "panels/widgets.hpp"
#include "panels/words.hpp"

namespace chika::viewer {
namespace {

// Adds a row with that name, and returns whether its control is to be drawn.
bool BeginSetting(std::string_view name) {
    ImGui::TableNextRow();
    ImGui::TableNextColumn();
    ImGui::AlignTextToFramePadding();
    Text(name, colours::kQuietText);
    return ImGui::TableNextColumn();
}

// Offers the values that the file sweeps over. Returns the one that is chosen.
std::optional<std::string> ShowListedValues(const std::vector<bench::Parameter>& inFile, std::string_view current) {
    if (!ImGui::BeginCombo("##listed", "", ImGuiComboFlags_NoPreview | ImGuiComboFlags_PopupAlignLeft)) return {};
    std::optional<std::string> chosen;
    for (size_t index = 0; index < inFile.size(); ++index) {
        const std::string text = inFile[index].Text();
        ImGui::PushID(static_cast<int>(index));
        const ImVec2 start = ImGui::GetCursorPos();
        if (ImGui::Selectable("##value", text == current)) chosen = text;
        ImGui::SetCursorPos(start);
        Text(LabelFor(text));
        ImGui::PopID();
    }
    ImGui::EndCombo();
    return chosen;
}

void ShowScenarioResults(const std::vector<ScenarioSession::Result>& results) {
    constexpr ImGuiTableFlags kFlags = ImGuiTableFlags_RowBg | ImGuiTableFlags_ScrollY | ImGuiTableFlags_PadOuterX;
    if (results.empty() || !ImGui::BeginTable("results", 4, kFlags)) return;
    ImGui::TableSetupScrollFreeze(0, 1);
    ImGui::TableSetupColumn("Run", ImGuiTableColumnFlags_WidthFixed, Em() * 3);
    ImGui::TableSetupColumn("Settings", ImGuiTableColumnFlags_WidthStretch);
    ImGui::TableSetupColumn(results.back().isOfFrame ? "Median frame" : "Time", ImGuiTableColumnFlags_WidthFixed,
                            Em() * 6.5F);
    ImGui::TableSetupColumn("Change", ImGuiTableColumnFlags_WidthFixed, Em() * 4.5F);
    HeaderRow(2, 3);
    ForVisibleRows(results.size(), [&](size_t age) {
        const size_t index = results.size() - 1 - age;
        const ScenarioSession::Result& result = results[index];
        ImGui::TableNextRow();
        ImGui::TableNextColumn();
        Text(std::to_string(index + 1), age < 2 ? colours::kSides[age] : colours::kQuietText);
        ImGui::TableNextColumn();
        FittedText(result.settings);
        ImGui::TableNextColumn();
        FittedText(FormatDuration(result.timeNs), colours::kText, Align::Right);
        ImGui::TableNextColumn();
        if (index == 0 || results[index - 1].isOfFrame != result.isOfFrame) return;
        const int64_t beforeNs = results[index - 1].timeNs;
        FittedText(FormatRatio(static_cast<double>(beforeNs), static_cast<double>(result.timeNs)),
                   ChangeColour(beforeNs, result.timeNs), Align::Right);
        Hint("Against the run before. Each run is one sample, so use chikajobs-bench check to judge a small change.");
    });
    ImGui::EndTable();
}

}  // namespace

void ScenarioPanel::DrawSettings(ScenarioSession& session) {
    m_isEditing = false;
    if (!ImGui::BeginTable("settings", 2)) return;
    ImGui::TableSetupColumn("name", ImGuiTableColumnFlags_WidthFixed);
    if (BeginSetting("Threads")) ThreadStepper(session.settings.threads, session.NextThreadCount());
    if (BeginSetting("Engine")) {
        auto engine = static_cast<int>(session.settings.engine);
        ImGui::SetNextItemWidth(-1);
        if (ImGui::Combo("##engine", &engine, kEngines, std::ssize(kEngines))) session.settings.engine = engine;
        Hint("The scheduler to run on (E)");
    }
    int row = 0;
    for (const std::vector<bench::Parameter>& inFile : session.file.parameters) {
        const std::string& name = inFile[0].name;
        if (!BeginSetting(LabelFor(name))) continue;
        ImGui::PushID(row++);
        const std::string before = session.settings.ValueOf(inFile);
        std::string value = before;
        if (std::exchange(m_focusesValues, false)) ImGui::SetKeyboardFocusHere();
        ImGui::SetNextItemWidth(inFile.size() > 1 ? -ImGui::GetFrameHeight() - 3 : -1);
        ImGui::InputText("##value", &value, ImGuiInputTextFlags_AutoSelectAll);
        m_isEditing |= ImGui::IsItemActive();
        Hint("V edits the first value, Tab goes to the next, and Enter runs the scenario.");
        if (inFile.size() > 1) {
            ImGui::SameLine(0, 2);
            value = ShowListedValues(inFile, value).value_or(value);
        }
        if (value != before) session.settings.values[name] = value;
        ImGui::PopID();
    }
    ImGui::EndTable();
}

void ScenarioPanel::Draw(Workspace& workspace) {
    if (!workspace.scenario) {
        return WrappedText(
            "Open a scenario in place of a trace, and the viewer runs it with the settings that you choose here. "
            "Ctrl+W goes back to the start screen, which lists the shipped scenarios.",
            colours::kQuietText);
    }
    ImGui::BeginChild("settings", {std::min(Em() * 19, ImGui::GetContentRegionAvail().x / 2), 0});
    const bool isRunning = workspace.IsRunningScenario();
    if (ImGui::Button(isRunning ? "Cancel (Esc)###run" : "Run (F5)###run", {-1, 0})) {
        isRunning ? workspace.CancelScenario() : workspace.RunScenario();
    }
    DrawSettings(*workspace.scenario);
    ImGui::EndChild();
    ImGui::SameLine(0, Em());
    ImGui::BeginChild("results");
    WrappedText(workspace.scenario->file.description, colours::kQuietText);
    ShowScenarioResults(workspace.scenario->results);
    ImGui::EndChild();
}

}  // namespace chika::viewer
