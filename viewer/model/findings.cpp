#include "model/findings.hpp"

#include "model/text.hpp"

namespace chika::viewer {
namespace {

std::vector<SliceIndex> SlicesOn(std::span<const PathStep> path) {
    std::vector<SliceIndex> slices;
    for (const PathStep& step : path) {
        if (step.slice != kNone) slices.push_back(step.slice);
    }
    return slices;
}

}  // namespace

std::span<const TimeRange> Extent::Frames() const {
    const auto first = std::ranges::lower_bound(run->frames, range.startNs, {}, &TimeRange::startNs);
    return {first, std::ranges::upper_bound(first, run->frames.end(), range.endNs, {}, &TimeRange::endNs)};
}

std::vector<SliceIndex> Extent::Slices() const {
    const Trace& trace = run->trace;
    std::vector<SliceIndex> slices;
    for (const Thread& thread : trace.threads) {
        for (const std::vector<SliceIndex>& row : thread.rows) {
            auto index = std::ranges::partition_point(row, [&](SliceIndex each) {
                return trace.slices[each].startNs < range.startNs && trace.slices[each].endNs <= range.startNs;
            });
            for (; index != row.end() && trace.slices[*index].startNs < range.endNs; ++index) slices.push_back(*index);
        }
    }
    return slices;
}

int64_t Extent::MedianFrameNs() const {
    std::vector<int64_t> framesNs;
    for (const TimeRange each : Frames()) framesNs.push_back(each.DurationNs());
    return PercentilesOf(std::move(framesNs)).p50Ns;
}

std::string Extent::WhyUnpredictable() const {
    if (!run->unfinished.stall.empty() && range.endNs > run->unfinished.stalledSinceNs) {
        return "The program hangs in this range, so nothing can be predicted.";
    }
    return LabelFor(trace::WhyUnpredictable(run->trace, range));
}

FrameAnalysis FiguresOf(const Extent& extent) {
    if (extent.frame) return AnalyzeFrame(extent.run->trace, *extent.frame);
    FrameAnalysis figures;
    figures.analysis = Analyze(extent.run->trace, extent.range);
    return figures;
}

Findings::Findings(const Extent& extent)
    : ofFrame(extent.frame.has_value()),
      figures(FiguresOf(extent)),
      path(*extent.run, SlicesOn(figures.analysis.criticalPath)),
      frames(extent.Frames().size()),
      medianFrameNs(extent.MedianFrameNs()) {
    const Run& run = *extent.run;
    std::ranges::stable_sort(figures.analysis.threads, [&](const ThreadTimes& a, const ThreadTimes& b) {
        return run.LaneIsAbove(a.thread, b.thread);
    });
    // A simulation has no waits or queues, without which nobody can tell what held a frame.
    if (run.isSimulated) return;
    advice = Advise(run.trace, figures.analysis);
    disturbance = LabelFor(WhyDisturbed(run.trace, figures.analysis));
    if (ofFrame) chain = HoldChain(run.trace, extent.range);
    if (!advice.empty() && advice[0].topic == AdviceTopic::Stalled) {
        headline = LabelFor(std::exchange(advice[0].evidence, {}));
    } else if (frames > 0) {
        const TimeRange& slowest = *std::ranges::max_element(extent.Frames(), {}, &TimeRange::DurationNs);
        headline = LabelFor(FrameSentence(run.trace, static_cast<size_t>(&slowest - run.frames.data())));
    }
    for (Advice& each : advice) {
        for (std::string* text : {&each.finding, &each.evidence, &each.remedy, &each.gain}) *text = LabelFor(*text);
    }
}

std::vector<ComparedFigure> CompareRuns(const Findings& first, const Findings& other) {
    const bool byFrame = first.frames > 0 && other.frames > 0;
    const auto figure = [&](std::string_view name, int64_t Analysis::* field) {
        const auto of = [&](const Findings& run) {
            return run.figures.analysis.*field / static_cast<int64_t>(byFrame ? run.frames : 1);
        };
        return ComparedFigure{name, of(first), of(other)};
    };
    std::vector figures{byFrame ? ComparedFigure{"Median frame", first.medianFrameNs, other.medianFrameNs}
                                : figure("Time", &Analysis::busyNs),
                        figure("Work", &Analysis::workNs), figure("Blocked", &Analysis::blockedNs),
                        figure("Path", &Analysis::criticalPathNs)};
    std::erase_if(figures, [](const ComparedFigure& each) { return each.firstNs == 0 && each.otherNs == 0; });
    return figures;
}

std::vector<SpeedupPoint> PredictSpeedups(const Extent& extent) {
    if (!extent.WhyUnpredictable().empty()) return {};
    constexpr uint32_t kThreadCounts[] = {1, 2, 4, 8, 16, 32, 64};
    const std::vector<Prediction> predictions = Predict(extent.run->trace, kThreadCounts, {.range = extent.range});
    std::vector<SpeedupPoint> points;
    for (const Prediction& each : predictions) {
        if (each.busyNs == 0) return {};
        points.push_back({each.threads, static_cast<double>(predictions[0].busyNs) / static_cast<double>(each.busyNs),
                          LabelFor(each.pickUp)});
    }
    return points;
}

}  // namespace chika::viewer
