#include "model/study.hpp"

#include "model/text.hpp"

namespace chika::viewer {
namespace {

FrameAnalysis FindingsIn(const Extent& extent) {
    if (extent.frame) return AnalyzeFrame(extent.run->trace, *extent.frame);
    FrameAnalysis findings;
    findings.analysis = Analyze(extent.run->trace, extent.range);
    return findings;
}

std::vector<SliceIndex> SlicesOn(std::span<const PathStep> path) {
    std::vector<SliceIndex> slices;
    for (const PathStep& step : path) {
        if (step.slice != kNone) slices.push_back(step.slice);
    }
    return slices;
}

}  // namespace

Study::Study(const Extent& extent)
    : ofFrame(extent.frame.has_value()),
      findings(FindingsIn(extent)),
      advice(Advise(extent.run->trace, findings.analysis)),
      path(*extent.run, SlicesOn(findings.analysis.criticalPath)) {
    for (Advice& each : advice) each.evidence = LabelFor(each.evidence);
    std::ranges::stable_sort(findings.analysis.threads, [&](const ThreadTimes& a, const ThreadTimes& b) {
        return extent.run->LaneIsAbove(a.thread, b.thread);
    });
}

std::vector<SpeedupPoint> PredictSpeedups(const Extent& extent) {
    constexpr uint32_t kThreadCounts[] = {1, 2, 4, 8, 16, 32, 64};
    const std::vector<Prediction> predictions = Predict(extent.run->trace, kThreadCounts, {.range = extent.range});
    std::vector<SpeedupPoint> points;
    for (const Prediction& each : predictions) {
        if (each.busyNs == 0) return {};
        points.push_back({each.threads, static_cast<double>(predictions[0].busyNs) / static_cast<double>(each.busyNs)});
    }
    return points;
}

}  // namespace chika::viewer
