#include "model/text.hpp"
#include "panels/panels.hpp"
#include "panels/widgets.hpp"
#include "panels/words.hpp"

namespace chika::viewer {
namespace {

void ShowCounters(const Run& run, int64_t nowNs) {
    const Counters counters = run.state.CountersAt(nowNs);
    const bool ours = run.trace.fromProfiler;
    const float left = ImGui::GetCursorPosX();
    const float width = std::min(ImGui::GetContentRegionAvail().x / 5, Em() * 10);
    float column = 0;
    const auto show = [&](uint64_t count, std::string_view what, Colour colour) {
        if (column++ > 0) ImGui::SameLine(left + width * (column - 1));
        Text(FormatCount(count), count == 0 ? colours::kQuietText : colour);
        ImGui::SameLine(0, Em() / 3);
        Text(what, colours::kQuietText);
    };
    show(counters.submitted, ours ? "scheduled" : "started", colours::kText);
    show(counters.completed, "completed", colours::kCompleted);
    if (!ours) return;
    show(counters.failed, "failed", colours::kFailed);
    show(counters.cancelled, "cancelled", colours::kCancelled);
    show(counters.steals, "stolen", colours::kSteal);
}

// How many, and then as many of them as fit on the line.
void ShowQueue(View& view, size_t side, const JobIntervals& intervals, int64_t nowNs) {
    const size_t count = intervals.CountAt(nowNs);
    ImGui::TableNextColumn();
    FittedText(FormatCount(count), count == 0 ? colours::kQuietText : colours::kQueued, Align::Right);
    ImGui::TableNextColumn();
    float room = ImGui::GetContentRegionAvail().x - Em();
    size_t shown = 0;
    for (const JobIndex job : intervals.JobsAt(nowNs, 16)) {
        room -= JobLinkWidth(view, side, job) + ImGui::GetStyle().ItemSpacing.x;
        if (room < 0 && shown > 0) break;
        if (shown++ > 0) ImGui::SameLine();
        JobLink(view, side, job);
    }
    if (shown == count) return;
    ImGui::SameLine();
    Text("...", colours::kQuietText);
}

void ShowActivity(View& view, size_t sideIndex, ThreadIndex thread, int64_t nowNs) {
    const Side& side = view.sides[sideIndex];
    const Trace& trace = side.run->trace;
    const SliceIndex index = SliceRunningAt(trace, thread, nowNs);
    if (index == kNone) {
        const Thread& lane = trace.threads[thread];
        const bool searches = lane.role == ThreadRole::Worker && lane.life.Contains(nowNs);
        return Text(!searches ? "no job" : lane.rows.empty() ? "asleep" : "looks for work", colours::kQuietText);
    }
    const Slice& slice = trace.slices[index];
    if (slice.kind == SliceKind::Job) return JobLink(view, sideIndex, slice.job);
    if (slice.kind == SliceKind::Scope) Swatch(SliceColour(side, view.colouring, slice.name, SliceState::Scope));
    FittedText(SliceTitle(*side.run, slice), slice.kind == SliceKind::Scope ? colours::kText : colours::kQuietText);
}

void ShowThreadsAndQueues(View& view, size_t side, int64_t nowNs) {
    const Run& run = *view.sides[side].run;
    const bool ours = run.trace.fromProfiler;
    if (!ImGui::BeginTable("moment", ours ? 4 : 2, ImGuiTableFlags_RowBg | ImGuiTableFlags_PadOuterX)) return;
    ImGui::TableSetupColumn("Thread", ImGuiTableColumnFlags_WidthFixed, Em() * (ours ? 9.0F : 18.0F));
    ImGui::TableSetupColumn("Runs", ImGuiTableColumnFlags_WidthStretch, 1);
    if (ours) {
        ImGui::TableSetupColumn("Queued", ImGuiTableColumnFlags_WidthFixed, Em() * 4);
        ImGui::TableSetupColumn("Oldest first", ImGuiTableColumnFlags_WidthStretch, 2);
    }
    HeaderRow(2, 2);
    const auto beginRow = [](std::string_view name, Colour colour) {
        ImGui::TableNextRow();
        ImGui::TableNextColumn();
        FittedText(name, colour);
        ImGui::TableNextColumn();
    };
    ForVisibleRows(run.lanes.size(), [&](size_t lane) {
        beginRow(run.threadLabels[run.lanes[lane]], colours::kText);
        ShowActivity(view, side, run.lanes[lane], nowNs);
        if (ours) ShowQueue(view, side, run.state.QueueOf(run.lanes[lane]), nowNs);
    });
    for (size_t place = 0; ours && place < SchedulerState::kSharedQueues.size(); ++place) {
        if (!run.state.SharedQueue(place).WasUsed()) continue;
        beginRow(QueueWords(SchedulerState::kSharedQueues[place]), colours::kQuietText);
        ShowQueue(view, side, run.state.SharedQueue(place), nowNs);
    }
    ImGui::EndTable();
}

void ShowBlockedJobs(View& view, size_t side, int64_t nowNs) {
    const JobIntervals& blocked = view.sides[side].run->state.Blocked();
    const size_t count = blocked.CountAt(nowNs);
    Text(FormatCount(count), count == 0 ? colours::kQuietText : colours::kPrerequisite);
    ImGui::SameLine(0, Em() / 3);
    Text(count == 1 ? "waits for prerequisites" : "wait for prerequisites", colours::kQuietText);
    const std::vector<JobIndex> jobs = blocked.JobsAt(nowNs, view.SideCount() == 2 ? 8 : 40);
    for (const JobIndex job : jobs) {
        ImGui::SameLine(0, Em());
        if (JobLinkWidth(view, side, job) > ImGui::GetContentRegionAvail().x) ImGui::NewLine();
        JobLink(view, side, job);
    }
    if (jobs.size() == count) return;
    ImGui::SameLine(0, Em());
    Text("...", colours::kQuietText);
}

}  // namespace

void ShowPlayheadPanel(View& view) {
    for (size_t side = 0; side < view.SideCount(); ++side) {
        const Run& run = *view.sides[side].run;
        const int64_t nowNs = view.playback.NowNs() - view.sides[side].offsetNs;
        ImGui::PushID(static_cast<int>(side));
        if (view.SideCount() == 2) Heading(std::string(kSideLetters[side]) + "   " + run.title, colours::kSides[side]);
        ShowCounters(run, nowNs);
        ShowThreadsAndQueues(view, side, nowNs);
        if (run.trace.fromProfiler) ShowBlockedJobs(view, side, nowNs);
        ImGui::PopID();
    }
}

}  // namespace chika::viewer
