#include "panels/tips.hpp"

#include "model/text.hpp"
#include "panels/widgets.hpp"
#include "panels/words.hpp"

namespace chika::viewer {
namespace {

void TipLine(std::string_view name, std::string_view value, Colour colour = colours::kText) {
    Text(name, colours::kQuietText);
    ImGui::SameLine(Em() * 6.5F);
    Text(value, colour);
}

void DescribeJobBriefly(const Run& run, JobIndex index) {
    const Trace& trace = run.trace;
    const Job& job = trace.jobs[index];
    if (trace.QueueWaitNs(job) != kNoTime) TipLine("Queue wait", FormatDuration(trace.QueueWaitNs(job)));
    if (!trace.prerequisites[index].empty()) TipLine("After", FormatCount(trace.prerequisites[index].size(), "job"));
    if (!trace.dependents[index].empty()) TipLine("Before", FormatCount(trace.dependents[index].size(), "job"));
    if (job.outcome != JobOutcome::Completed) TipLine("State", OutcomeWord(job.outcome), OutcomeColour(job.outcome));
    if (const auto error = trace.errors.find(index); error != trace.errors.end()) {
        TipLine("Exception", run.labels[error->second], colours::kFailed);
    }
}

void ShowSliceTip(const View& view, size_t sideIndex, const Cluster& cluster) {
    const Side& side = view.sides[sideIndex];
    const Slice& slice = side.run->trace.slices[cluster.slice];
    const Tip tip;
    Swatch(SliceColour(side, view.colouring, slice.name, cluster.state));
    Text(SliceTitle(*side.run, slice));
    if (!slice.neverRan) TipLine("Duration", FormatDuration(slice.DurationNs()));
    TipLine(slice.neverRan ? "Never ran" : "Start", FormatTime(slice.startNs));
    TipLine("Thread", side.run->threadLabels[slice.thread] + (side.run->isSimulated ? " (simulated)" : ""));
    if (slice.chunk != kNone) TipLine("Chunk", std::to_string(slice.chunk));
    if (slice.kind == SliceKind::Job) DescribeJobBriefly(*side.run, slice.job);
    if (cluster.count > 1) {
        Text("and " + FormatCount(cluster.count - 1) + " more here; zoom in to see them", colours::kQuietText);
    }
}

void ShowMarkTip(const Run& run, const Mark& mark) {
    const Tip tip;
    constexpr std::string_view kVerbs[] = {"Stole ", "Note: ", "Cancelled: ", "Failed: ", "A race on "};
    const bool hasText = mark.kind == Mark::Noted || mark.kind == Mark::Raced;
    Text(std::string(kVerbs[mark.kind])
             .append(hasText             ? run.labels[mark.text]
                     : mark.job == kNone ? "a job"
                                         : run.LabelOf(mark.job)));
    if (hasText && mark.job != kNone) TipLine("In", run.LabelOf(mark.job));
    if (mark.victim != kNone) TipLine("From", run.threadLabels[mark.victim]);
    if (mark.count == 1) TipLine("At", FormatTime(mark.startNs));
    if (mark.job != kNone) DescribeJobBriefly(run, mark.job);
    if (mark.count > 1) Text("and " + FormatCount(mark.count - 1) + " more here", colours::kQuietText);
}

void ShowBandNameTip(const Run& run, const Band& band) {
    if (band.kind == Band::Title || band.kind == Band::Frames) return;
    const Tip tip;
    if (band.kind == Band::HeldBy)
        return Text(
            "What the end of the frame was waiting for at each moment. A white line follows it through the lanes.");
    if (band.kind == Band::Track) {
        const NameIndex lock = run.tracks[band.thread].lock;
        return Text(lock == kNone ? "Spans that belong to no thread" : "Who holds the lock " + run.labels[lock]);
    }
    if (band.kind == Band::Plot) {
        const Plot& plot = run.plots[band.thread];
        return Text(run.labels[plot.name] + ", from " + FormatValue(plot.values.least) + " to " +
                    FormatValue(plot.values.most) + " in the whole run. The axis fits the values in view.");
    }
    if (band.kind == Band::Lane) {
        const Thread& thread = run.trace.threads[band.thread];
        Text(run.threadLabels[band.thread]);
        Text(
            FormatCount(thread.endSlice - thread.firstSlice, "slice") + " in " + FormatCount(thread.rows.size(), "row"),
            colours::kQuietText);
        Text("Click to expand or fold the lane. Right-click to hide it.", colours::kQuietText);
        return;
    }
    Text(band.kind == Band::QueueDepth ? "Jobs that are ready and have not started"
                                       : "Threads that run a job or a scope, the main thread too");
    Text("Each pixel's mean is solid, and its peak is lighter.", colours::kQuietText);
}

}  // namespace

Tip::Tip() {
    ImGui::BeginTooltip();
    ImGui::PushTextWrapPos(Em() * 36);
}

Tip::~Tip() {
    ImGui::PopTextWrapPos();
    ImGui::EndTooltip();
}

void ShowJobTip(const View& view, size_t side, JobIndex index) {
    const Run& run = *view.sides[side].run;
    const Job& job = run.trace.jobs[index];
    const Tip tip;
    Text(run.LabelOf(index));
    if (job.firstSlice != kNone) {
        TipLine("Start", FormatTime(run.trace.StartNs(job)));
        TipLine("End", FormatTime(job.finishNs));
        TipLine("Thread", run.threadLabels[run.trace.slices[job.firstSlice].thread]);
    }
    DescribeJobBriefly(run, index);
}

void ShowGraphNodeTip(const FrameGraph& graph, uint32_t index) {
    const FrameGraph::Node& node = graph.nodes[index];
    const Tip tip;
    Text(graph.extent.run->LabelOf(node.job));
    TipLine("Time", FormatDuration(node.timeNs) + (node.Parts().empty() ? "" : " in " + node.Parts()));
    if (node.chunks > 1 || node.jobs > 1) TipLine("Longest", FormatDuration(node.longestNs));
    TipLine("Slack",
            node.isCritical     ? "none: it is on the critical path"
            : node.outlastsPath ? "none: it would end after the critical path"
                                : FormatDuration(node.slackNs),
            node.isCritical ? colours::kCriticalPath : colours::kText);
    DescribeJobBriefly(*graph.extent.run, node.job);
}

void ShowFrameTip(const View& view, size_t side, size_t frame) {
    const Tip tip;
    if (const Run& run = *view.sides[side].run; run.isSimulated) {
        return Text("A simulated frame of " + FormatDuration(run.frames[frame].DurationNs()));
    }
    Text("Frame " + std::to_string(view.sides[side].run->frameNumbers[frame]) +
         (frame == view.sides[side].run->worstFrame ? ", the slowest" : ""));
    for (size_t index = 0; index < view.SideCount(); ++index) {
        const Run& run = *view.sides[index].run;
        if (frame >= run.frames.size() || run.isSimulated) continue;
        const int64_t lengthNs = run.frames[frame].DurationNs();
        TipLine(view.SideCount() == 2 ? kSideLetters[index] : "Duration",
                FormatDuration(lengthNs) + "  (median " + FormatDuration(run.medianFrameNs) + ")");
    }
}

void ShowTimelineTip(const View& view, const Picked& picked) {
    if (picked.band == nullptr) return;
    const size_t side = picked.band->side;
    if (picked.inGutter) ShowBandNameTip(*view.sides[side].run, *picked.band);
    if (picked.slices) ShowSliceTip(view, side, *picked.slices);
    if (picked.marks) ShowMarkTip(*view.sides[side].run, *picked.marks);
    if (picked.frame) ShowFrameTip(view, side, *picked.frame);
    const Run& run = *view.sides[side].run;
    if (picked.spans) {
        const Tip tip;
        Text(run.labels[picked.spans->name]);
        TipLine("Duration", FormatDuration(picked.spans->longestNs));
        if (picked.spans->count > 1)
            Text("and " + FormatCount(picked.spans->count - 1) + " more here", colours::kQuietText);
    }
    if (picked.step) {
        const Tip tip;
        Text(picked.step->slice == kNone ? run.threadLabels[picked.step->thread]
                                         : SliceTitle(run, run.trace.slices[picked.step->slice]));
        TipLine("How", HoldWords(picked.step->reason));
        TipLine("Duration", FormatDuration(picked.step->range.DurationNs()));
        if (picked.step->reason == HoldReason::ThreadBusy) TipLine("Ahead of", run.LabelOf(picked.step->ready));
    }
    if (picked.value) {
        const Tip tip;
        Text(run.labels[run.plots[picked.band->thread].name] + ": " + FormatValue(*picked.value));
    }
    if (picked.peak) {
        const Tip tip;
        const auto peak = static_cast<uint64_t>(*picked.peak);
        const std::string what = picked.band->kind == Band::QueueDepth ? "queued job" : "active thread";
        Text((peak == 0 ? "No " + what : "At most " + FormatCount(peak, what)) + " here");
    }
}

}  // namespace chika::viewer
