#include "check/trace_readings.hpp"

#include <chika/trace/frames.hpp>
#include <chika/trace/read.hpp>

#include <algorithm>

#include "support/error.hpp"
#include "support/files.hpp"

namespace chika::bench {
namespace {

std::vector<Reading> ReadingsOfTrace(const trace::Trace& trace, Metric metric) {
    if (const std::string why = trace::WhyIncomplete(trace); !why.empty()) throw InputError("its trace " + why);
    const std::vector<trace::TimeRange> frames = trace::Frames(trace);
    if (trace.slices.empty() && frames.empty()) throw InputError("its trace has neither jobs nor frames");
    if (frames.empty() && metric == Metric::FrameP99) return {{"frame p99", CaseStatus::Skipped, "it has no frames"}};

    std::vector<Reading> readings;
    const auto add = [&](std::string name, int64_t timeNs, size_t count = 1) {
        readings.push_back(
            {std::move(name), CaseStatus::Ok, "", {static_cast<double>(timeNs) / static_cast<double>(count)}});
    };
    std::vector<int64_t> frameNs(frames.size());
    std::ranges::transform(frames, frameNs.begin(), &trace::TimeRange::DurationNs);
    const trace::Percentiles frameTimes = trace::PercentilesOf(std::move(frameNs));
    const trace::TimeRange range =
        frames.empty() ? trace::DefaultRange(trace) : trace::TimeRange{frames.front().startNs, frames.back().endNs};
    if (metric == Metric::Wall && frames.empty()) add("whole trace", range.DurationNs());
    if (metric == Metric::Wall && !frames.empty()) add("frame p50", frameTimes.p50Ns);
    if (metric != Metric::Cpu && !frames.empty()) add("frame p99", frameTimes.p99Ns);
    if (metric == Metric::FrameP99) return readings;

    std::vector<trace::NameTimes> names = trace::TimesByName(trace, range);
    std::ranges::sort(names, {},
                      [&](const trace::NameTimes& times) { return std::string_view(trace.names[times.name]); });
    const size_t count = std::max<size_t>(frames.size(), 1);
    for (const trace::NameTimes& times : names) {
        if (times.namesJob) add("job " + trace.names[times.name], times.ownNs, count);
        if (times.namesScope) add("scope " + trace.names[times.name], times.totalNs, count);
    }
    return readings;
}

}  // namespace

std::optional<StoredRun> ReadTraceReadings(const std::string& path, Metric metric) {
    try {
        if (!trace::LooksLikeTrace(PathOf(path))) return std::nullopt;
        const trace::Trace trace = trace::ReadTrace(PathOf(path));
        return StoredRun{.readings = ReadingsOfTrace(trace, metric), .warnings = trace.warnings};
    } catch (const trace::TraceError& error) {
        throw InputError(error.what());
    }
}

}  // namespace chika::bench
