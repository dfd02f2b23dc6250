#include "draw/charts.hpp"
#include "model/text.hpp"
#include "panels/panels.hpp"
#include "panels/widgets.hpp"
#include "panels/words.hpp"

namespace chika::viewer {
namespace {

// The figures flow like words, so that none is cut off however small the window is.
void ShowFigures(const View& view) {
    bool isFirst = true;
    const auto add = [&](std::string_view name, auto figure) {
        std::vector<std::string> texts;
        float width = ImGui::CalcTextSize(name.data(), name.data() + name.size()).x;
        for (size_t side = 0; side < view.SideCount(); ++side) {
            texts.push_back(figure(view.sides[side].findings->figures.analysis));
            width += ImGui::CalcTextSize(texts.back().c_str()).x + Em() / 2;
        }
        if (!std::exchange(isFirst, false)) {
            ImGui::SameLine(0, Em() * 1.2F);
            if (width > ImGui::GetContentRegionAvail().x) ImGui::NewLine();
        }
        Text(name, colours::kQuietText);
        for (size_t side = 0; side < texts.size(); ++side) {
            ImGui::SameLine(0, Em() * 0.4F);
            Text(texts[side], texts.size() == 2 ? colours::kSides[side] : colours::kText);
        }
    };
    add("Time", [](const Analysis& each) { return FormatDuration(each.busyNs); });
    const Analysis& first = view.sides[0].findings->figures.analysis;
    const Analysis& last = view.sides[view.SideCount() - 1].findings->figures.analysis;
    if (first.wallNs != first.busyNs || last.wallNs != last.busyNs) {
        add("With pauses", [](const Analysis& each) { return FormatDuration(each.wallNs); });
    }
    add("Work", [](const Analysis& each) { return FormatDuration(each.workNs); });
    if (first.blockedNs + last.blockedNs > 0)
        add("Blocked", [](const Analysis& each) { return FormatDuration(each.blockedNs); });
    if (first.preemptedNs + last.preemptedNs > 0)
        add("Preempted", [](const Analysis& each) { return FormatDuration(each.preemptedNs); });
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
            {times.blockedNs, Faded(colours::kBlocked, 0.6F), "blocked"},
            {times.preemptedNs, Faded(colours::kPreempted, 0.6F), "preempted"},
            {times.waitingNs, colours::kWait, "waiting"},
            {times.searchingNs, Faded(colours::kSteal, 0.35F), "looking for work"},
            {times.asleepNs, colours::kSleep, "asleep"},
            {times.outsideNs, colours::kCanvas, "outside any job"}};
        Layer bar;
        bar.clip = Reserve("use", Em() * 1.15F);
        const auto wholeNs = static_cast<float>(std::max<int64_t>(analysis.busyNs, 1));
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

constexpr size_t kMostListed = 5;

template <class Item>
std::span<const Item> FirstFew(const std::vector<Item>& items) {
    return std::span(items).first(std::min(items.size(), kMostListed));
}

void ShowFrameFindings(const Run& run, const FrameAnalysis& frame) {
    Heading("What held the frame");
    for (const HeldBy& part : FirstFew(frame.heldBy)) {
        Text(FormatDuration(part.ns), colours::kQueued);
        ImGui::SameLine(Em() * 5);
        const bool isPlain = part.reason == HoldReason::Running || part.reason >= HoldReason::OwnCode;
        FittedText(LabelFor(part.name).append(isPlain ? "" : ": ").append(isPlain ? "" : HoldWords(part.reason)));
    }
    if (frame.frame == frame.medianFrame) return Heading("This is the median frame");
    Heading(FormatChange(frame.analysis.range.DurationNs() - frame.medianNs) + " against the median frame");
    for (const NameDifference& each : FirstFew(frame.differences)) {
        if (each.ChangeNs() <= frame.medianNs / 200) continue;
        Text(FormatChange(each.ChangeNs()), colours::kQueued);
        ImGui::SameLine(Em() * 5);
        FittedText(each.name == kNone ? std::string_view("outside any job") : run.labels[each.name]);
    }
}

// When the number of a frame is clicked, this calls `choose` with the frame's index.
template <class Choose>
void ListHitches(const std::vector<Hitch>& hitches, std::span<const uint64_t> numbers, Choose choose) {
    for (const Hitch& hitch : FirstFew(hitches)) {
        FittedText(LabelFor(hitch.cause));
        for (const size_t frame : hitch.frames) {
            ImGui::SameLine();
            if (ImGui::GetContentRegionAvail().x < Em() * 4) {
                Text("...", colours::kQuietText);
                break;
            }
            if (ImGui::SmallButton(std::to_string(numbers[frame]).c_str())) choose(frame);
        }
    }
}

void ShowHitches(View& view, size_t side) {
    const Run& run = *view.sides[side].run;
    if (!run.hitches.empty()) Heading("Hitches, by cause");
    ListHitches(run.hitches, run.frameNumbers, [&](size_t frame) {
        if (!view.follows && frame < view.sides[0].run->frames.size()) view.ChooseFrame(frame);
    });
}

void ShowWholeCapture(View& view) {
    Heading("The whole capture");
    if (!view.wantsWholeSummary) view.wantsWholeSummary = ImGui::Button("Find all its hitches and totals");
    if (!view.wholeSummary) return;
    const RunSummary& summary = *view.wholeSummary;
    WrappedText(FormatCount(summary.frames.size(), "frame") + ", with " + FormatDuration(summary.analysis.workNs) +
                " of work in " + FormatCount(summary.analysis.jobs, "job") +
                (summary.hitches.empty() ? ", and no hitch." : "."));
    ImGui::PushID("whole");
    ListHitches(summary.hitches, summary.frameNumbers, [&](size_t frame) { view.GoToFrameOfCapture(frame); });
    ImGui::PopID();
}

void ShowRaces(View& view, size_t side) {
    const Run& run = *view.sides[side].run;
    if (!run.races.races.empty()) Heading(FormatCount(run.races.races.size(), "race"), colours::kRace);
    for (const Race& race : FirstFew(run.races.races)) {
        WrappedText(LabelFor(race.finding));
        const Access& access = run.trace.accesses[race.secondAccess];
        const SliceIndex slice = run.trace.SliceAt(access.thread, access.timeNs);
        if (ImGui::IsItemClicked() && slice != kNone) {
            view.SelectSlice(side, slice);
            view.RevealSelection();
        }
        WrappedText(LabelFor(race.remedy), colours::kQuietText);
    }
}

void ShowUnfinished(View& view, size_t side) {
    constexpr size_t kMostRows = 12;
    const Run& run = *view.sides[side].run;
    const std::vector<Unfinished>& all = run.unfinished.all;
    if (!all.empty()) Heading(FormatCount(all.size()) + " unfinished at the end", colours::kUnfinished);
    for (const Unfinished& entry :
         std::span(all).first(std::min(all.size(), run.unfinished.stall.empty() ? kMostListed : kMostRows))) {
        entry.job == kNone ? Text(LabelFor(entry.name)) : JobLink(view, side, entry.job);
        ImGui::SameLine();
        FittedText(UnfinishedWords(run, entry), colours::kQuietText);
    }
}

void ShowFailures(View& view, size_t side, TimeRange range) {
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

// The first column says what happened.
void ShowFindings(View& view, size_t side) {
    const Run& run = *view.sides[side].run;
    const Findings& findings = *view.sides[side].findings;
    if (run.isSimulated) return ShowThreadUse(run, findings.figures.analysis);
    const bool stalled = !run.unfinished.stall.empty();
    if (stalled) ShowUnfinished(view, side);
    if (findings.ofFrame) {
        ShowFrameFindings(run, findings.figures);
    } else {
        ShowHitches(view, side);
    }
    ShowFailures(view, side, findings.figures.analysis.range);
    if (run.whole && side == 0) ShowWholeCapture(view);
    if (!stalled && !findings.ofFrame) ShowUnfinished(view, side);
    ShowThreadUse(run, findings.figures.analysis);
}

// The second column says what to do about it.
void ShowAdvice(View& view, size_t side) {
    const Run& run = *view.sides[side].run;
    const Findings& findings = *view.sides[side].findings;
    if (run.isSimulated) return WrappedText("There is no advice for a simulation.", colours::kQuietText);
    ShowRaces(view, side);
    Heading("Advice");
    if (!findings.disturbance.empty()) {
        WrappedText(findings.disturbance, colours::kQueued);
    } else if (findings.advice.empty()) {
        WrappedText(run.trace.fromProfiler ? "No advice: nothing in this range stands out."
                                           : "There is no advice for a trace from another tool.",
                    colours::kQuietText);
    }
    for (const Advice& advice : findings.advice) {
        WrappedText(advice.finding, colours::kQueued);
        if (!advice.evidence.empty()) WrappedText(advice.evidence, colours::kQuietText);
        WrappedText(advice.remedy);
        if (!advice.gain.empty()) WrappedText(advice.gain, colours::kCompleted);
        ImGui::Spacing();
    }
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
    Heading("Simulated speedup by threads");
    const auto& points = view.sides[0].speedups;
    if (!points || points->empty())
        return WrappedText(
            points ? "Nothing can be predicted for this range. The What if tab says why." : "Simulating...",
            colours::kQuietText);
    const auto byChance =
        std::ranges::find_if(*points, [](const SpeedupPoint& point) { return !point.pickUp.empty(); });
    const float height = std::clamp(ImGui::GetContentRegionAvail().y - Em() * 0.5F, Em() * 5, Em() * 16);
    Paint(DrawSpeedups(view, Reserve("speedups", height), Em()));
    Hint(kPredictionCaveat);
    if (byChance != points->end()) WrappedText(byChance->pickUp, colours::kQueued);
}

}  // namespace

void ShowSummaryPanel(View& view) {
    if (view.follows) {
        WrappedText(LabelFor(view.sides[0].run->worstFrameSentence), colours::kWhite);
        Text("Press P to pause, and the rest is analysed.", colours::kQuietText);
        return ShowHitches(view, 0);
    }
    for (size_t side = 0; side < view.SideCount(); ++side) {
        if (!view.sides[side].findings) return Text("Analysing...", colours::kQuietText);
    }
    for (size_t side = 0; side < view.SideCount(); ++side) {
        const std::string& headline = view.sides[side].findings->headline;
        if (!headline.empty()) WrappedText(headline, view.SideCount() == 2 ? colours::kSides[side] : colours::kWhite);
    }
    ShowFigures(view);
    const float width = std::max(ImGui::GetContentRegionAvail().x - Em() * 2, 10.0F);
    const auto showColumn = [&](const char* id, float share, auto show) {
        ImGui::BeginChild(id, {width * share, 0});
        for (size_t side = 0; side < view.SideCount(); ++side) {
            ImGui::PushID(static_cast<int>(side));
            const std::string& title = view.sides[side].run->title;
            if (view.SideCount() == 2) Heading(std::string(kSideLetters[side]) + "   " + title, colours::kSides[side]);
            show(view, side);
            ImGui::PopID();
        }
        ImGui::EndChild();
        ImGui::SameLine(0, Em());
    };
    showColumn("findings", 0.32F, ShowFindings);
    showColumn("advice", 0.41F, ShowAdvice);
    ImGui::BeginChild("speedups");
    ShowSpeedups(view);
    ImGui::EndChild();
}

}  // namespace chika::viewer
