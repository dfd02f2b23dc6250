#include "draw/charts.hpp"
#include "model/text.hpp"
#include "panels/panels.hpp"
#include "panels/widgets.hpp"

namespace chika::viewer {
namespace {

void ShowFigures(const View& view) {
    const Facts facts("figures", static_cast<int>(view.SideCount()));
    const auto add = [&](std::string_view name, auto figure) {
        if (!facts.Row(name)) return;
        for (size_t side = 0; side < view.SideCount(); ++side) {
            ImGui::TableSetColumnIndex(static_cast<int>(side) + 1);
            const Colour colour = view.SideCount() == 2 ? colours::kSides[side] : colours::kText;
            FittedText(figure(view.sides[side].study->findings.analysis), colour, Align::Right);
        }
    };
    add("Time", [](const Analysis& each) { return FormatDuration(each.busyNs); });
    const Analysis& first = view.sides[0].study->findings.analysis;
    const Analysis& last = view.sides[view.SideCount() - 1].study->findings.analysis;
    if (first.wallNs != first.busyNs || last.wallNs != last.busyNs) {
        add("With pauses", [](const Analysis& each) { return FormatDuration(each.wallNs); });
    }
    add("Work", [](const Analysis& each) { return FormatDuration(each.workNs); });
    add("Critical path", [](const Analysis& each) { return FormatDuration(each.criticalPathNs); });
    add("Parallelism", [](const Analysis& each) { return FormatFixed(each.Parallelism(), 2); });
    add("Jobs run", [](const Analysis& each) { return FormatCount(each.jobs); });
    if (!view.sides[0].run->trace.fromProfiler) return;
    if (first.tasks != first.jobs || last.tasks != last.jobs) {
        add("With chunks", [](const Analysis& each) { return FormatCount(each.tasks); });
    }
    add("Steals", [](const Analysis& each) { return FormatCount(each.steals); });
    add("Queue wait p50", [](const Analysis& each) { return FormatDuration(each.queueWait.p50Ns); });
    add("Queue wait p99", [](const Analysis& each) { return FormatDuration(each.queueWait.p99Ns); });
}

void ShowThreadUse(const Run& run, const Analysis& analysis) {
    Heading("Threads");
    ForVisibleRows(analysis.threads.size(), [&](size_t index) {
        const ThreadTimes& times = analysis.threads[index];
        const std::tuple<int64_t, Colour, std::string_view> parts[] = {
            {times.runningNs, Faded(colours::kActive, 0.55F), "running"},
            {times.waitingNs, colours::kWait, "waiting"},
            {times.searchingNs, Faded(colours::kSteal, 0.35F), "looking for work"},
            {times.asleepNs, colours::kSleep, "asleep"},
            {times.outsideNs, colours::kCanvas, "outside any job"}};
        Layer bar;
        bar.clip = Reserve("use", Em() * 1.15F);
        const auto wholeNs = static_cast<float>(std::max<int64_t>(analysis.range.DurationNs(), 1));
        std::string hint = run.threadLabels[times.thread];
        Rect part = bar.clip;
        for (const auto& [ns, colour, what] : parts) {
            part.right = part.left + bar.clip.Width() * static_cast<float>(ns) / wholeNs;
            bar.boxes.push_back({part, colour});
            part.left = part.right;
            if (ns > 0) hint += "\n" + FormatDuration(ns) + " " + std::string(what);
        }
        const Rect text{bar.clip.left + Em() / 4, part.top, bar.clip.right - Em() / 4, part.bottom};
        const std::string share = FormatShare(static_cast<float>(times.runningNs) / wholeNs) + " running";
        bar.labels.push_back({{text.left, text.top, text.right - Em() * 6.5F, text.bottom},
                              run.threadLabels[times.thread],
                              colours::kText});
        bar.labels.push_back({text, share, colours::kText, Align::Right});
        Paint(bar);
        Hint(hint);
    });
}

void ShowFrameFindings(const Run& run, const FrameAnalysis& frame) {
    if (frame.frame == frame.medianFrame) return Heading("This is the median frame");
    Heading(FormatChange(frame.analysis.range.DurationNs() - frame.medianNs) + " against the median frame");
    for (const NameDifference& each :
         std::span(frame.differences).first(std::min<size_t>(frame.differences.size(), 4))) {
        if (each.ChangeNs() <= frame.medianNs / 200) continue;
        Text(FormatChange(each.ChangeNs()), colours::kQueued);
        ImGui::SameLine(Em() * 5);
        FittedText(each.name == kNone ? std::string_view("outside any job") : run.labels[each.name]);
    }
}

void ShowFailures(View& view, size_t side, TimeRange range) {
    constexpr size_t kMostListed = 4;
    const Run& run = *view.sides[side].run;
    const std::span<const Failure> failures = run.FailuresIn(range);
    if (failures.empty()) return;
    Heading(FormatCount(failures.size(), "job") + " failed" + (failures.size() > kMostListed ? ", first these" : ""),
            colours::kFailed);
    for (const Failure& failure : failures.first(std::min(failures.size(), kMostListed))) {
        JobLink(view, side, failure.job);
        const auto error = run.trace.errors.find(failure.job);
        if (error == run.trace.errors.end()) continue;
        ImGui::SameLine();
        FittedText(run.labels[error->second], colours::kQuietText);
    }
}

void ShowFindings(View& view, size_t side) {
    const Run& run = *view.sides[side].run;
    const Study& study = *view.sides[side].study;
    if (view.SideCount() == 2) Heading(std::string(kSideLetters[side]) + "   " + run.title, colours::kSides[side]);
    ShowFailures(view, side, study.findings.analysis.range);
    if (study.ofFrame) ShowFrameFindings(run, study.findings);
    if (run.trace.fromProfiler) {
        Heading("Advice");
        if (study.advice.empty()) Text("Nothing stands out.", colours::kQuietText);
    }
    for (const Advice& advice : study.advice) {
        WrappedText(advice.finding, colours::kQueued);
        WrappedText(advice.evidence, colours::kQuietText);
        WrappedText(advice.remedy);
        ImGui::Spacing();
    }
    ShowThreadUse(run, study.findings.analysis);
    if (run.trace.statistics.empty() || !ImGui::TreeNode("The scheduler's statistics")) return;
    {
        const Facts facts("statistics");
        for (const auto& [name, value] : run.trace.statistics) {
            if (facts.Row(LabelFor(name))) FittedText(FormatCount(value), colours::kText, Align::Right);
        }
    }
    ImGui::TreePop();
}

void ShowSpeedups(const View& view) {
    Heading("Predicted speedup by threads");
    const auto& points = view.sides[0].speedups;
    if (!points || points->empty())
        return Text(points ? "There is no work here." : "Simulating...", colours::kQuietText);
    const float height = std::clamp(ImGui::GetContentRegionAvail().y - Em() * 0.5F, Em() * 6, Em() * 16);
    Paint(DrawSpeedups(view, Reserve("speedups", height), Em()));
    Hint(kPredictionCaveat);
}

}  // namespace

void ShowSummaryPanel(View& view) {
    for (size_t side = 0; side < view.SideCount(); ++side) {
        if (!view.sides[side].study) return Text("Analysing...", colours::kQuietText);
    }
    const float figuresWidth = Em() * (8 + 5 * static_cast<float>(view.SideCount()));
    const float chartWidth = std::max((ImGui::GetContentRegionAvail().x - figuresWidth) * 0.42F, 1.0F);
    ImGui::BeginChild("figures", {figuresWidth, 0});
    ShowFigures(view);
    ImGui::EndChild();
    ImGui::SameLine(0, Em());
    ImGui::BeginChild("findings", {-chartWidth - Em(), 0});
    for (size_t side = 0; side < view.SideCount(); ++side) {
        ImGui::PushID(static_cast<int>(side));
        ShowFindings(view, side);
        ImGui::PopID();
    }
    ImGui::EndChild();
    ImGui::SameLine(0, Em());
    ImGui::BeginChild("speedups");
    ShowSpeedups(view);
    ImGui::EndChild();
}

}  // namespace chika::viewer
