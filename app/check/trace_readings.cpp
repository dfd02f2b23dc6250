#include "check/trace_readings.hpp"

#include <chika/trace/summary.hpp>

#include <algorithm>

#include "support/error.hpp"
#include "support/files.hpp"

namespace chika::bench {
namespace {

std::vector<Reading> ReadingsOfTrace(const trace::Recording& recording, const Comparison& wanted) {
    const Metric metric = wanted.metric;
    const trace::Trace& trace = recording.Outline();
    if (const std::string why = trace::WhyIncomplete(trace); !why.empty()) throw InputError("its trace " + why);
    const std::vector<trace::TimeRange> frames = trace::Frames(trace);
    if (trace.slices.empty() && frames.empty() && !recording.IsLong())
        throw InputError("its trace has neither jobs nor frames");
    if (frames.empty() && metric == Metric::FrameP99) return {{"frame p99", CaseStatus::Skipped, "it has no frames"}};

    std::vector<Reading> readings;
    const auto add = [&](std::string name, int64_t timeNs, size_t count = 1) {
        readings.push_back(
            {std::move(name), CaseStatus::Ok, "", {static_cast<double>(timeNs) / static_cast<double>(count)}});
    };
    std::vector<int64_t> frameNs(frames.size());
    std::ranges::transform(frames, frameNs.begin(), &trace::TimeRange::DurationNs);
    if (wanted.frameBudgetNs > 0) {
        if (frames.empty()) throw InputError("its trace has no frames for --frame-budget");
        readings.push_back(
            MissedFramesOf(std::vector<double>(frameNs.begin(), frameNs.end()), wanted.frameBudgetNs, ""));
    }
    const trace::Percentiles frameTimes = trace::PercentilesOf(std::move(frameNs));
    const trace::TimeRange range =
        frames.empty() ? trace::DefaultRange(trace) : trace::TimeRange{frames.front().startNs, frames.back().endNs};
    if (metric == Metric::Wall && frames.empty()) add("whole trace", range.DurationNs());
    if (metric == Metric::Wall && !frames.empty()) add("frame p50", frameTimes.p50Ns);
    if (metric != Metric::Cpu && !frames.empty()) add("frame p99", frameTimes.p99Ns);
    if (metric == Metric::FrameP99) return readings;

    trace::RunSummary summary = trace::Summarize(recording, {.range = range, .findsCauses = false});
    const auto nameOf = [&](const trace::NameTimes& times) { return summary.catalog.names[times.name]; };
    std::ranges::sort(summary.analysis.names, {}, nameOf);
    const size_t count = std::max<size_t>(frames.size(), 1);
    for (const trace::NameTimes& times : summary.analysis.names) {
        if (times.namesJob) add("job " + nameOf(times), times.ownNs, count);
        if (times.namesScope) add("scope " + nameOf(times), times.totalNs, count);
    }
    return readings;
}

}  // namespace

std::optional<StoredRun> ReadTraceReadings(const std::string& path, const Comparison& wanted) {
    try {
        if (!trace::LooksLikeTrace(PathOf(path))) return std::nullopt;
        const trace::Recording recording(PathOf(path), {.frameMark = wanted.frameMark});
        return StoredRun{.readings = ReadingsOfTrace(recording, wanted), .warnings = recording.Outline().warnings};
    } catch (const trace::TraceError& error) {
        throw InputError(error.what());
    }
}

}  // namespace chika::bench
