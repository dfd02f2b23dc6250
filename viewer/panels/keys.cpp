#include "panels/keys.hpp"

#include "panels/widgets.hpp"

namespace chika::viewer {
namespace {

struct Binding {
    const char* key;
    Command command;
};

constexpr Binding kBindings[] = {
    {"W", Command::ZoomIn},           {"S", Command::ZoomOut},          {"A", Command::PanLeft},
    {"D", Command::PanRight},         {"Up", Command::ScrollUp},        {"Down", Command::ScrollDown},
    {"F", Command::FitSelection},     {"Home", Command::ShowAll},       {"PgUp", Command::PreviousFrame},
    {"PgDn", Command::NextFrame},     {"G", Command::WorstFrame},       {"[", Command::Prerequisite},
    {"]", Command::Dependent},        {"Enter", Command::NextMatch},    {"Shift+Enter", Command::PreviousMatch},
    {"Esc", Command::Dismiss},        {"Space", Command::PlayOrPause},  {"Left", Command::PreviousEvent},
    {"Right", Command::NextEvent},    {"-", Command::Slower},           {"+", Command::Faster},
    {"=", Command::Faster},           {"L", Command::ToggleLoop},       {"C", Command::ToggleCriticalPath},
    {"R", Command::ToggleArrows},     {"T", Command::ToggleColouring},  {"1", Command::ShowSummary},
    {"2", Command::ShowPlayhead},     {"3", Command::ShowNames},        {"4", Command::ShowComparison},
    {"5", Command::ShowGraph},        {"6", Command::ShowWhatIf},       {"7", Command::ShowScenario},
    {"Z", Command::ToggleShrinking},  {"H", Command::HideSelectedLane}, {"U", Command::ShowHiddenLanes},
    {"Ctrl+E", Command::SaveGraph},   {",", Command::FewerThreads},     {".", Command::MoreThreads},
    {"X", Command::SpeedUpName},      {"B", Command::DropDependency},   {"E", Command::NextEngine},
    {"Ctrl+W", Command::CloseAll},    {"F5", Command::Reload},          {"P", Command::FollowOrPause},
    {"Ctrl+S", Command::SaveLiveRun},
};

using KeyRows = std::initializer_list<std::pair<std::string_view, std::string_view>>;

void ShowKeyGroup(std::string_view title, KeyRows rows) {
    Heading(title);
    const float left = ImGui::GetCursorPosX();
    for (const auto& [keys, meaning] : rows) {
        Text(keys);
        ImGui::SameLine();
        ImGui::SetCursorPosX(left + Em() * 11.5F);
        Text(meaning, colours::kQuietText);
    }
    ImGui::NewLine();
}

}  // namespace

std::optional<Command> CommandOfKey(std::string_view key) {
    const auto binding = std::ranges::find_if(kBindings, [&](const Binding& each) { return each.key == key; });
    return binding == std::end(kBindings) ? std::nullopt : std::optional(binding->command);
}

const char* KeyOfCommand(Command command) {
    const auto binding = std::ranges::find(kBindings, command, &Binding::command);
    return binding == std::end(kBindings) ? "" : binding->key;
}

void ShowKeyList() {
    if (!ImGui::BeginTable("keys", 2, ImGuiTableFlags_SizingStretchSame)) return;
    ImGui::TableNextColumn();
    ShowKeyGroup("Move", {{"Wheel, W, S", "Zoom about the pointer"},
                          {"Right drag, A, D", "Pan; so does a middle drag"},
                          {"F, double click", "Fit the selection"},
                          {"Home", "Show all"},
                          {"PgUp, PgDn", "Previous and next frame"},
                          {"G", "Go to the slowest frame"}});
    ShowKeyGroup("Lanes", {{"Shift+Wheel, Up, Down", "Scroll"},
                           {"Z", "Shrink them to fit, or not"},
                           {"Click on a name", "Expand or fold"},
                           {"Right click on it, H", "Hide"},
                           {"U", "Show the hidden ones"}});
    ShowKeyGroup("Playback", {{"Space", "Play or pause"},
                              {"Drag on the ruler", "Scrub"},
                              {"Left, Right", "Step by one event"},
                              {"-, +", "Half or twice the speed"},
                              {"L", "Loop"}});
    ShowKeyGroup("A running program", {{"P", "Follow or pause"}, {"Ctrl+S", "Save what is shown"}});
    ImGui::TableNextColumn();
    ShowKeyGroup("Inspect", {{"Click", "Select"},
                             {"Left drag", "Measure; the tables follow"},
                             {"[, ]", "To a prerequisite, to a dependent"},
                             {"/", "Search by name"},
                             {"Enter, Shift+Enter", "Next and previous match"},
                             {"C", "Critical path"},
                             {"R", "Arrows for all jobs in view"},
                             {"T", "Colour by state or by name"},
                             {"1 to 7", "The tabs below"},
                             {"Esc", "Clear, one thing at a time"}});
    ShowKeyGroup("Try a change", {{"Comma, full stop", "Fewer or more threads"},
                                  {"X", "Speed up the selected job's name"},
                                  {"B", "Drop its last dependency"},
                                  {"E, V", "A scenario's engine, its values"}});
    ShowKeyGroup("Window", {{"F10", "The menus"},
                            {"Ctrl+O, Ctrl+Shift+O", "Open, compare with"},
                            {"Ctrl+K, Ctrl+W", "Connect to a program, close all"},
                            {"F5", "Reload, or run the scenario"},
                            {"Ctrl+E", "Save the graph as DOT"},
                            {"Ctrl and +, -, 0", "Size of the text"},
                            {"Ctrl+Q", "Quit"}});
    ImGui::EndTable();
}

}  // namespace chika::viewer
