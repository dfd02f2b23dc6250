#include "check/trace_readings.hpp"

#include <chika/trace/read.hpp>

#include <algorithm>
#include <map>

#include "results/summary.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace chika::bench {
namespace {

// The frames in which no event was lost: a ring keeps only the last ones.
std::vector<trace::TimeRange> WholeFrames(const trace::Trace& trace) {
    std::vector<trace::TimeRange> frames;
    for (size_t i = 1; i < trace.frameMarks.size(); ++i) {
        const trace::TimeRange frame{trace.frameMarks[i - 1], trace.frameMarks[i]};
        if (frame.Within(trace.complete) == frame) frames.push_back(frame);
    }
    return frames;
}

// Without a job's waits and the jobs that ran inside it, so that a slow job does not put the blame on its waiter.
std::map<std::string, double> OwnTimeByName(const trace::Trace& trace, trace::TimeRange range) {
    std::map<trace::NameIndex, double> times;
    for (const trace::Slice& slice : trace.slices) {
        const auto duration = static_cast<double>(range.Within({slice.startNs, slice.endNs}).DurationNs());
        if (slice.kind == trace::SliceKind::Scope || slice.neverRan || duration == 0) continue;
        if (slice.kind == trace::SliceKind::Job) times[slice.name] += duration;
        trace::SliceIndex outer = slice.enclosing;
        while (outer != trace::kNone && trace.slices[outer].kind == trace::SliceKind::Scope) {
            outer = trace.slices[outer].enclosing;
        }
        if (outer != trace::kNone && trace.slices[outer].kind == trace::SliceKind::Job) {
            times[trace.slices[outer].name] -= duration;
        }
    }
    std::map<std::string, double> named;
    for (const auto& [name, time] : times) named[trace.names[name]] += time;
    return named;
}

// From its beginning to its end, as a stopwatch there would have it. One inside its namesake is already counted.
std::map<std::string, double> ScopeTimeByName(const trace::Trace& trace, trace::TimeRange range) {
    std::map<std::pair<trace::NameIndex, trace::ThreadIndex>, int64_t> countedUntil;
    std::vector<const trace::Slice*> scopes;
    for (const trace::Slice& slice : trace.slices) {
        if (slice.kind == trace::SliceKind::Scope) scopes.push_back(&slice);
    }
    std::ranges::sort(scopes, {}, &trace::Slice::startNs);
    std::map<std::string, double> times;
    for (const trace::Slice* scope : scopes) {
        int64_t& until = countedUntil.try_emplace({scope->name, scope->thread}, range.startNs).first->second;
        const int64_t start = std::max(scope->startNs, until);
        until = std::max(until, std::min(scope->endNs, range.endNs));
        if (until > start) times[trace.names[scope->name]] += static_cast<double>(until - start);
    }
    return times;
}

std::vector<Reading> ReadingsOfTrace(const trace::Trace& trace, Metric metric) {
    const std::vector<trace::TimeRange> frames = WholeFrames(trace);
    if (frames.empty() && trace.droppedEvents > 0) {
        throw InputError("its trace lost events and has no whole frame: give the capture more memory, or mark frames");
    }
    if (trace.slices.empty() && frames.empty()) throw InputError("its trace has neither jobs nor frames");
    if (frames.empty() && metric == Metric::FrameP99) return {{"frame p99", CaseStatus::Skipped, "it has no frames"}};

    std::vector<Reading> readings;
    const auto add = [&](std::string name, double time) {
        readings.push_back({std::move(name), CaseStatus::Ok, "", {time}});
    };
    std::vector<double> frameNs;
    frameNs.reserve(frames.size());
    for (const trace::TimeRange& frame : frames) frameNs.push_back(static_cast<double>(frame.DurationNs()));
    if (metric == Metric::Wall && frames.empty()) add("whole trace", static_cast<double>(trace.activity.DurationNs()));
    if (metric == Metric::Wall && !frames.empty()) add("frame p50", Median(frameNs));
    if (metric != Metric::Cpu && !frames.empty()) add("frame p99", Quantile(frameNs, 0.99));
    if (metric == Metric::FrameP99) return readings;

    const auto range = frames.empty() ? trace.activity : trace::TimeRange{frames.front().startNs, frames.back().endNs};
    const auto count = static_cast<double>(std::max<size_t>(frames.size(), 1));
    for (const auto& [name, time] : OwnTimeByName(trace, range)) add("job " + name, time / count);
    for (const auto& [name, time] : ScopeTimeByName(trace, range)) add("scope " + name, time / count);
    return readings;
}

}  // namespace

std::optional<std::vector<Reading>> ReadTraceReadings(const std::string& path, Metric metric) {
    try {
        if (!trace::LooksLikeTrace(path)) return std::nullopt;
        return ReadingsOfTrace(trace::ReadTrace(PathOf(path)), metric);
    } catch (const trace::TraceError& error) {
        throw InputError(error.what());
    }
}

}  // namespace chika::bench
