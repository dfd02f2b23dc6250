#include "panels/toolbar.hpp"

#include <imgui.h>
#include <imgui_stdlib.h>

#include "model/text.hpp"
#include "panels/widgets.hpp"

namespace chika::viewer {
namespace {

void ShowFileLine(const View& view) {
    if (view.SideCount() == 0 || (view.SideCount() == 2 && !view.ShowsSimulation())) return;
    const Run& run = *view.sides[0].run;
    const Counters counters = run.state.CountersAt(INT64_MAX);
    ImGui::Dummy({Em(), 0});
    Text(run.title);
    Text(FormatCount(run.trace.jobs.size(), "job") + " on " + FormatCount(run.lanes.size(), "thread"),
         colours::kQuietText);
    if (counters.failed > 0) Text(FormatCount(counters.failed) + " failed", colours::kFailed);
    if (counters.cancelled > 0) Text(FormatCount(counters.cancelled) + " cancelled", colours::kCancelled);
    if (!run.races.races.empty()) Text(FormatCount(run.races.races.size(), "race"), colours::kRace);
    if (run.trace.droppedEvents > 0) Text(FormatCount(run.trace.droppedEvents, "event") + " dropped", colours::kQueued);
}

void ShowLiveControls(Workspace& workspace) {
    ImGui::Dummy({Em(), 0});
    const bool connected = workspace.IsConnected();
    Text(!connected               ? "disconnected"
         : workspace.view.follows ? "live"
                                  : "paused",
         connected && workspace.view.follows ? colours::kCompleted : colours::kQueued);
    if (connected && ImGui::SmallButton(workspace.view.follows ? "Pause###follow" : "Follow###follow"))
        workspace.FollowOrPause();
    if (ImGui::SmallButton("Save")) workspace.SaveLiveRun();
    if (connected) ImGui::Checkbox("Pause on a hitch", &workspace.pausesOnHitch);
}

// The signs are drawn as shapes, because not every font has them.
void PaintTransportSign(Command command, bool playing) {
    const ImVec2 low = ImGui::GetItemRectMin();
    const ImVec2 high = ImGui::GetItemRectMax();
    const Point at{std::round((low.x + high.x) / 2), std::round((low.y + high.y) / 2)};
    const float size = std::round(Em() / 3);
    Layer sign;
    sign.clip = {low.x, low.y, high.x, high.y};
    const auto bar = [&](float from, float to) {
        sign.boxes.push_back(
            {{at.x + size * std::min(from, to), at.y - size, at.x + size * std::max(from, to), at.y + size},
             colours::kText});
    };
    const auto wedge = [&](float base, float tip) {
        const float turn = base < tip ? size : -size;
        sign.triangles.push_back({{at.x + size * base, at.y - turn},
                                  {at.x + size * tip, at.y},
                                  {at.x + size * base, at.y + turn},
                                  colours::kText});
    };
    if (command == Command::Stop) {
        bar(-1, 1);
    } else if (command != Command::PlayOrPause) {
        const float way = command == Command::NextEvent ? 1 : -1;
        wedge(-way, way * 0.5F);
        bar(way * 0.6F, way);
    } else if (playing) {
        bar(-0.8F, -0.2F);
        bar(0.2F, 0.8F);
    } else {
        wedge(-0.7F, 1.1F);
    }
    Paint(sign);
}

void ShowTransport(Workspace& workspace) {
    Playback& playback = workspace.view.playback;
    for (const auto& [command, hint] :
         {std::pair(Command::PreviousEvent, "Previous event (Left)"),
          std::pair(Command::PlayOrPause, "Play or pause (Space)"), std::pair(Command::NextEvent, "Next event (Right)"),
          std::pair(Command::Stop, "Stop the playback")}) {
        ImGui::PushID(hint);
        if (ImGui::Button("##transport", {Em() * (command == Command::PlayOrPause ? 2.8F : 1.8F), 0}))
            Perform(workspace, command);
        ImGui::PopID();
        PaintTransportSign(command, playback.IsPlaying());
        Hint(hint);
        ImGui::SameLine(0, command == Command::Stop ? -1.0F : 2.0F);
    }
    auto exponent = static_cast<float>(std::log10(playback.NsPerSecond()));
    const std::string speed = FormatDuration(std::llround(playback.NsPerSecond())) + " a second";
    ImGui::SetNextItemWidth(Em() * 10);
    if (ImGui::SliderFloat("##speed", &exponent, 0, static_cast<float>(std::log10(playback.FastestNsPerSecond())),
                           speed.c_str(), ImGuiSliderFlags_NoInput | ImGuiSliderFlags_NoRoundToFormat)) {
        playback.SetNsPerSecond(std::pow(10.0, exponent));
    }
    Hint("Speed of the playback (- and +)");
    ImGui::SameLine();
    ImGui::Checkbox("Loop", &playback.loops);
    Hint("Repeat the measured range, or else the whole run (L)");
}

void ShowHighlightChoices(Workspace& workspace) {
    View& view = workspace.view;
    ImGui::SameLine(0, Em() * 2);
    ImGui::Checkbox("Critical path", &view.showsCriticalPath);
    Hint("The most work that had to be done one piece after another (C)");
    ImGui::SameLine(0, Em());
    ImGui::Checkbox("All arrows", &view.showsAllArrows);
    Hint("The dependencies of all jobs in view that are wide enough to tell apart (R)");
    ImGui::SameLine(0, Em());
    bool byState = view.colouring == Colouring::ByState;
    if (ImGui::Checkbox("Colour by state", &byState)) Perform(workspace, Command::ToggleColouring);
    Hint("Colours jobs by how they ended, and not by their names (T)");
}

}  // namespace

void Toolbar::DrawSearch(Workspace& workspace) {
    View& view = workspace.view;
    const float width = std::min(Em() * 16, ImGui::GetWindowWidth() / 4);
    const bool known = !view.search.empty() && view.sides[0].matches;
    const size_t count = view.MatchCount();
    const std::string matches = !known ? "" : count == 1 ? "1 match" : FormatCount(count) + " matches";
    const float room = ImGui::GetContentRegionAvail().x - width - ImGui::GetStyle().ItemSpacing.x;
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() + room - ImGui::CalcTextSize(matches.c_str()).x);
    Text(matches, count == 0 ? colours::kFailed : colours::kQuietText);
    ImGui::SameLine();
    if (std::exchange(m_focusesSearch, false)) ImGui::SetKeyboardFocusHere();
    ImGui::SetNextItemWidth(width);
    const std::string before = view.search;
    if (ImGui::InputTextWithHint("##search", "Search by name  ( / )", &view.search,
                                 ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll)) {
        Perform(workspace, Command::NextMatch);
    } else if (before.empty() && ImGui::IsItemDeactivated()) {
        // ImGui answers Esc by bringing back the text that the field had before.
        view.search.clear();
    }
}

std::string_view Toolbar::Draw(Workspace& workspace) {
    std::string_view key;
    if (ImGui::BeginMenuBar()) {
        key = menus.Draw(workspace);
        ShowFileLine(workspace.view);
        if (workspace.IsLive()) ShowLiveControls(workspace);
        Text(workspace.notice, colours::kCompleted);
        ImGui::EndMenuBar();
    }
    if (workspace.view.SideCount() == 0) return key;
    ShowTransport(workspace);
    // A narrow window leaves these out, since the View menu has them too.
    if (ImGui::GetWindowWidth() > Em() * 74) ShowHighlightChoices(workspace);
    ImGui::SameLine();
    DrawSearch(workspace);
    return key;
}

}  // namespace chika::viewer
