#include "model/text.hpp"
#include "panels/panels.hpp"
#include "panels/widgets.hpp"
#include "panels/words.hpp"

namespace chika::viewer {
namespace {

void ShowLegend(const View& view) {
    WrappedText("Click a job to see its times and to follow its dependencies. Drag to measure. ? lists the keys.",
                colours::kQuietText);
    ImGui::Spacing();
    std::vector<std::pair<Colour, std::string_view>> entries;
    if (view.colouring == Colouring::ByState) {
        entries = {
            {colours::kCompleted, "completed"}, {colours::kUnfinished, "unfinished"}, {colours::kScope, "scope"}};
    }
    if (view.sides[0].run->trace.fromProfiler) {
        entries.insert(entries.end(), {{colours::kFailed, "failed"},
                                       {colours::kCancelled, "cancelled"},
                                       {colours::kSteal, "steal"},
                                       {colours::kWait, "wait"},
                                       {colours::kSleep, "asleep"},
                                       {colours::kBlocked, "blocked"},
                                       {colours::kPreempted, "preempted"},
                                       {colours::kNote, "note"},
                                       {colours::kRace, "race"}});
    }
    if (ImGui::BeginTable("legend", 3)) {
        for (const auto& [colour, meaning] : entries) {
            ImGui::TableNextColumn();
            Swatch(colour);
            Text(meaning, colours::kQuietText);
        }
        ImGui::EndTable();
    }
    for (size_t side = 0; side < view.SideCount(); ++side) {
        const Run& run = *view.sides[side].run;
        if (run.notes.empty()) continue;
        ImGui::Spacing();
        Heading("About " + run.title, colours::kSides[side]);
        for (const std::string& note : run.notes) {
            ImGui::Bullet();
            WrappedText(note);
        }
    }
}

int64_t OwnNs(const Trace& trace, const Slice& slice, SliceIndex index) {
    const std::vector<std::vector<SliceIndex>>& rows = trace.threads[slice.thread].rows;
    if (slice.depth + 1U >= rows.size()) return slice.DurationNs();
    const std::vector<SliceIndex>& below = rows[slice.depth + 1];
    const auto first = std::ranges::upper_bound(below, index);
    const auto end = std::partition_point(first, below.end(),
                                          [&](SliceIndex each) { return trace.slices[each].enclosing == index; });
    // This runs for every picture, so adding up more slices than this would slow the viewer down.
    if (end - first > 2000) return kNoTime;
    int64_t ownNs = slice.DurationNs();
    for (auto inner = first; inner != end; ++inner) ownNs -= trace.slices[*inner].DurationNs();
    return ownNs;
}

// Calls `visit` for the first few items that lie within the slice. The items must be sorted by time.
template <class Item, class Visit>
void ForFirstWithin(const std::vector<Item>& items, const Slice& slice, Visit visit) {
    constexpr int kMostShown = 8;
    constexpr int kMostLookedAt = 5000;
    auto item = std::ranges::lower_bound(items, slice.startNs, {}, &Item::timeNs);
    for (int shown = 0, seen = 0;
         item != items.end() && item->timeNs <= slice.endNs && shown < kMostShown && seen < kMostLookedAt;
         ++item, ++seen) {
        if (item->thread != slice.thread) continue;
        visit(*item);
        ++shown;
    }
}

void AddAnnotationFacts(const Facts& facts, const Run& run, const Slice& slice) {
    const Trace& trace = run.trace;
    if (slice.kind == SliceKind::LockWait) {
        const std::span<const uint32_t> holds = trace.holdsOfLock[slice.lock];
        const auto hold = std::ranges::upper_bound(holds, slice.startNs, {},
                                                   [&](uint32_t each) { return trace.lockHolds[each].range.endNs; });
        if (hold != holds.end())
            facts.Add("Held by", LabelFor(trace.HolderOf(trace.lockHolds[*hold])), colours::kBlocked);
    }
    if (slice.kind > SliceKind::Scope) return;
    const std::vector<TimeOffCpu>& offCpu = trace.threads[slice.thread].offCpu;
    int64_t blockedNs = 0;
    int64_t preemptedNs = 0;
    auto off =
        std::ranges::upper_bound(offCpu, slice.startNs, {}, [](const TimeOffCpu& each) { return each.range.endNs; });
    for (; off != offCpu.end() && off->range.startNs < slice.endNs; ++off) {
        (off->state == CpuState::Blocked ? blockedNs : preemptedNs) += off->range.DurationNs();
    }
    if (blockedNs > 0) facts.Add("Blocked", FormatDuration(blockedNs), colours::kBlocked);
    if (preemptedNs > 0) facts.Add("Preempted", FormatDuration(preemptedNs), colours::kPreempted);
    ForFirstWithin(trace.notes, slice,
                   [&](const Note& note) { facts.Add("Note", run.labels[note.text], colours::kNote); });
    ForFirstWithin(trace.accesses, slice, [&](const Access& access) {
        const bool races =
            std::ranges::binary_search(run.races.accesses, static_cast<uint32_t>(&access - trace.accesses.data()));
        const std::string items =
            access.end == UINT64_MAX ? "" : " " + FormatCount(access.begin) + " up to " + FormatCount(access.end);
        facts.Add(access.writes ? "Writes" : "Reads",
                  run.labels[access.resource] + items + (races ? ", in a race" : ""),
                  races ? colours::kRace : colours::kText);
    });
}

void AddSliceFacts(const Facts& facts, const Run& run, SliceIndex index) {
    const Slice& slice = run.trace.slices[index];
    const std::string where = FormatTime(slice.startNs) + " on " + run.threadLabels[slice.thread];
    if (slice.neverRan) return facts.Add("Never ran", "it ended at " + where);
    std::string length = FormatDuration(slice.DurationNs());
    if (slice.cutStart || slice.cutEnd) length = "at least " + length;
    const int64_t ownNs = OwnNs(run.trace, slice, index);
    if (ownNs != kNoTime && ownNs != slice.DurationNs()) length += " (" + FormatDuration(ownNs) + " its own)";
    if (slice.chunk != kNone) {
        length += run.trace.jobs[slice.job].hasAutoGrain ? " for item" : " for chunk";
        length += (slice.count > 1 ? "s " : " ") + std::to_string(slice.chunk);
        if (slice.count > 1) length += " to " + std::to_string(uint64_t{slice.chunk} + slice.count - 1);
    }
    if (slice.parked) length += ", then parked";
    facts.Add("Duration", length);
    facts.Add(slice.resumes == kNone ? "Started" : "Resumed", where);
    if (const SourcePlace* place = run.trace.PlaceOf(slice)) {
        const size_t nameStart = place->file.find_last_of("/\\") + 1;
        facts.Add("Source", LabelFor(place->file.substr(nameStart)) + ':' + std::to_string(place->line));
        Hint(LabelFor(place->file));
    }
    AddAnnotationFacts(facts, run, slice);
    if (slice.arguments == kNone) return;
    for (const auto& [key, value] : run.trace.arguments[slice.arguments]) facts.Add(run.labels[key], LabelFor(value));
}

void AddSchedulingFacts(const Facts& facts, View& view, size_t side, JobIndex index) {
    const Run& run = *view.sides[side].run;
    const Job& job = run.trace.jobs[index];
    if (job.readyNs != kNoTime) {
        const int64_t waitNs = run.trace.QueueWaitNs(job);
        std::string queue(QueueWords(job.queue));
        if (job.queue == JobQueue::Local && job.readyThread != kNone)
            queue = "queue of " + run.threadLabels[job.readyThread];
        facts.Add(waitNs == kNoTime ? "Queued" : "Queue wait",
                  (waitNs == kNoTime ? FormatTime(job.readyNs) : FormatDuration(waitNs)) + " (" + queue + ")");
    }
    if (job.submitNs != kNoTime) {
        facts.Add("Scheduled", FormatTime(job.submitNs) +
                                   (job.submitThread == kNone ? "" : " on " + run.threadLabels[job.submitThread]));
    }
    if (job.scheduledBy != kNone && facts.Row("Scheduled by")) {
        ImGui::PushID("scheduler");
        JobLink(view, side, job.scheduledBy);
        ImGui::PopID();
    }
    if (job.parent != kNone && facts.Row("Parent")) JobLink(view, side, job.parent);
    if (job.target != JobTarget::AnyWorker) {
        constexpr const char* kPlaces[] = {"", "the main thread only", "workers only", "a background thread",
                                           "one attached thread"};
        facts.Add("Runs on", kPlaces[static_cast<size_t>(job.target)]);
    }
    if (job.priority != JobPriority::Normal) facts.Add("Priority", job.priority == JobPriority::High ? "high" : "low");
}

void AddJobFacts(const Facts& facts, View& view, const Selection& selection) {
    const Side& side = view.sides[selection.side];
    const Run& run = *side.run;
    const Job& job = run.trace.jobs[selection.job];
    if (facts.Row("State")) {
        Text(OutcomeWord(job.outcome), OutcomeColour(job.outcome));
        const JobPhase phase = PhaseAt(run.trace, selection.job, view.playback.NowNs() - side.offsetNs);
        if (view.playback.IsEngaged() && phase != JobPhase::Ended) {
            ImGui::SameLine();
            FittedText(std::string("now ").append(PhaseWords(phase, job.outcome)), colours::kPlayhead);
        }
    }
    if (job.outcome == JobOutcome::Unfinished) {
        const auto entry = std::ranges::find(run.unfinished.all, selection.job, &Unfinished::job);
        if (entry != run.unfinished.all.end()) facts.Add("At the end", UnfinishedWords(run, *entry));
    }
    if (const auto error = run.trace.errors.find(selection.job); error != run.trace.errors.end()) {
        facts.Add("Exception", run.labels[error->second], colours::kFailed);
    }
    if (selection.slice != kNone) AddSliceFacts(facts, run, selection.slice);
    const size_t slices = run.trace.jobSlices[selection.job].size();
    if (slices > 1 || (slices == 1 && job.finishNs > run.trace.slices[job.lastSlice].endNs)) {
        const std::string parts = slices == 1                 ? "with its children"
                                  : job.kind == JobKind::Loop ? "in " + FormatCount(slices, "chunk")
                                                              : "in " + FormatCount(slices, "part");
        facts.Add("Whole job", FormatDuration(job.finishNs - run.trace.StartNs(job)) + " " + parts);
    }
    AddSchedulingFacts(facts, view, selection.side, selection.job);
}

void ShowSource(const View& view) {
    if (!view.source || view.source->lines.empty() || view.source->place != view.SelectedSourceLine()) return;
    const SourceExcerpt& source = *view.source;
    ImGui::Spacing();
    for (size_t index = 0; index < source.lines.size(); ++index) {
        const size_t number = source.firstLine + index;
        const bool isTheLine = number == source.place.line;
        Text(std::to_string(number), isTheLine ? colours::kAccent : colours::kSummary);
        ImGui::SameLine(Em() * 3.2F);
        FittedText(source.lines[index], isTheLine ? colours::kWhite : colours::kQuietText);
    }
}

void ShowRelatives(View& view, size_t side, const char* title, Colour colour, std::span<const JobIndex> jobs) {
    if (jobs.empty()) return;
    ImGui::PushID(title);
    ImGui::Spacing();
    Heading(std::string(title) + " (" + FormatCount(jobs.size()) + ")", colour);
    // A long list scrolls by itself, so that the next one stays within reach.
    constexpr size_t kMostInLine = 8;
    const bool scrolls = jobs.size() > kMostInLine;
    if (scrolls) ImGui::BeginChild("list", {0, ImGui::GetTextLineHeightWithSpacing() * (kMostInLine - 1.5F)});
    const Trace& trace = view.sides[side].run->trace;
    ForVisibleRows(jobs.size(), [&](size_t index) {
        JobLink(view, side, jobs[index]);
        const Job& job = trace.jobs[jobs[index]];
        ImGui::SameLine();
        if (job.outcome == JobOutcome::Completed) {
            FittedText(FormatDuration(job.finishNs - trace.StartNs(job)), colours::kQuietText, Align::Right);
        } else {
            FittedText(OutcomeWord(job.outcome), OutcomeColour(job.outcome), Align::Right);
        }
    });
    if (scrolls) ImGui::EndChild();
    ImGui::PopID();
}

}  // namespace

void ShowInspector(View& view) {
    // This is a copy, because a click on a link changes the selection while the panel is being drawn.
    const Selection selection = view.Selected();
    if (selection.IsEmpty()) return ShowLegend(view);
    const Side& side = view.sides[selection.side];
    const Run& run = *side.run;
    const Slice* slice = selection.slice == kNone ? nullptr : &run.trace.slices[selection.slice];
    if (view.SideCount() == 2) {
        Text(run.isSimulated ? "Simulated" : kSideLetters[selection.side], colours::kSides[selection.side]);
        ImGui::SameLine();
    }
    if (slice != nullptr) Swatch(SliceColour(side, view.colouring, slice->name, run.states[selection.slice]));
    WrappedText(slice == nullptr ? std::string(run.LabelOf(selection.job)) : SliceTitle(run, *slice), colours::kWhite);
    ImGui::Separator();
    {
        const Facts facts("facts");
        if (slice == nullptr || slice->kind == SliceKind::Job) {
            AddJobFacts(facts, view, selection);
        } else {
            AddSliceFacts(facts, run, selection.slice);
            if (slice->job != kNone && facts.Row(slice->kind == SliceKind::Wait ? "Waits for" : "Inside")) {
                JobLink(view, selection.side, slice->job);
            }
        }
    }
    ShowSource(view);
    if (selection.job == kNone) return;
    ShowRelatives(view, selection.side, "Prerequisites", colours::kPrerequisite,
                  run.trace.prerequisites[selection.job]);
    ShowRelatives(view, selection.side, "Dependents", colours::kDependent, run.trace.dependents[selection.job]);
    ShowRelatives(view, selection.side, "Children", colours::kFamily, run.trace.children[selection.job]);
}

}  // namespace chika::viewer
