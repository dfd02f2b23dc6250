#include <chika/trace/frames.hpp>

#include "analysis/analyze_range.hpp"
#include "analysis/load.hpp"
#include "sweep.hpp"

#include <charconv>
#include <numeric>
#include <set>

namespace chika::trace {
namespace detail {
namespace {

size_t MedianFrame(const std::vector<TimeRange>& frames) {
    std::vector<size_t> order(frames.size());
    std::iota(order.begin(), order.end(), size_t{0});
    const auto middle = order.begin() + static_cast<ptrdiff_t>((order.size() - 1) / 2);
    std::nth_element(order.begin(), middle, order.end(), [&](size_t a, size_t b) {
        return std::pair(frames[a].DurationNs(), a) < std::pair(frames[b].DurationNs(), b);
    });
    return *middle;
}

// A wait inside another, by a job that the thread helped with, is part of the outer one.
std::vector<FrameWait> WaitsIn(const Trace& trace, TimeRange frame) {
    std::map<NameIndex, FrameWait> byName;
    int64_t coveredUntilNs = kNoTime;
    const auto enter = [&](SliceIndex index) {
        const Slice& slice = trace.slices[index];
        if (slice.kind != SliceKind::Wait || slice.startNs < coveredUntilNs) return;
        coveredUntilNs = slice.endNs;
        const NameIndex name = slice.job == kNone ? 0 : trace.jobs[slice.job].name;
        FrameWait& wait = byName.try_emplace(name, FrameWait{.name = name}).first->second;
        ++wait.count;
        wait.waitedNs += TimeRange{slice.startNs, slice.endNs}.Within(frame).DurationNs();
    };
    Sweep(trace, trace.frameThread, frame, enter, kIgnoreSlice, kIgnoreStretch);

    std::vector<FrameWait> waits;
    waits.reserve(byName.size());
    for (const auto& [name, wait] : byName) waits.push_back(wait);
    std::stable_sort(waits.begin(), waits.end(), [](auto& a, auto& b) { return a.waitedNs > b.waitedNs; });
    return waits;
}

std::set<NameIndex> NamesThatHold(const Trace& trace, const Analysis& frame) {
    std::set<NameIndex> names{kNone};
    const auto add = [&](SliceIndex slice) { names.insert(trace.slices[slice].name); };
    Sweep(trace, trace.frameThread, frame.range, add, kIgnoreSlice, kIgnoreStretch);
    std::set<JobIndex> jobs;
    for (const PathStep& step : frame.criticalPath) {
        names.insert(step.name);
        if (step.job != kNone) jobs.insert(step.job);
    }
    // The scopes inside the jobs on the path.
    for (ThreadIndex thread = 0; thread < trace.threads.size(); ++thread) {
        const auto addIfOnPath = [&](SliceIndex slice) {
            if (jobs.contains(trace.slices[slice].job)) add(slice);
        };
        Sweep(trace, thread, frame.range, addIfOnPath, kIgnoreSlice, kIgnoreStretch);
    }
    return names;
}

std::vector<NameDifference> DifferencesBetween(const Trace& trace, const Analysis& frame, TimeRange median) {
    std::map<NameIndex, NameDifference> byName;
    for (const NameTimes& times : frame.names) byName[times.name] = {.ownNs = times.ownNs, .count = times.runs.count};
    for (const NameTimes& times : TimesByName(trace, median)) {
        byName[times.name].medianOwnNs = times.ownNs;
        byName[times.name].medianCount = times.runs.count;
    }
    byName[kNone] = {.ownNs = MeasureThread(trace, trace.frameThread, frame.range).outsideNs,
                     .medianOwnNs = MeasureThread(trace, trace.frameThread, median).outsideNs};

    const std::set<NameIndex> holding = NamesThatHold(trace, frame);
    std::vector<NameDifference> differences;
    differences.reserve(byName.size());
    for (auto& [name, difference] : byName) {
        difference.name = name;
        difference.holdsFrame = holding.contains(name);
        differences.push_back(difference);
    }
    const int64_t largeNs = std::max<int64_t>((frame.range.DurationNs() - median.DurationNs()) / 10, 1);
    const auto rank = [&](const NameDifference& each) {
        return std::pair(each.holdsFrame && each.ChangeNs() >= largeNs, each.ChangeNs());
    };
    std::stable_sort(differences.begin(), differences.end(), [&](auto& a, auto& b) { return rank(a) > rank(b); });
    return differences;
}

}  // namespace
}  // namespace detail

std::vector<TimeRange> Frames(const Trace& trace) {
    std::vector<TimeRange> frames;
    const std::vector<int64_t>& marks = trace.frameMarks;
    for (size_t index = 0; index < marks.size(); ++index) {
        TimeRange frame{marks[index], index + 1 < marks.size() ? marks[index + 1] : INT64_MAX};
        const auto end = std::upper_bound(trace.frameEnds.begin(), trace.frameEnds.end(), frame.startNs);
        if (end != trace.frameEnds.end()) frame.endNs = std::min(frame.endNs, *end);
        if (frame.endNs == INT64_MAX || frame.DurationNs() == 0) continue;
        // With nothing dropped, a mark that the writer moved past the end by a nanosecond still counts.
        if (trace.droppedEvents == 0 || frame.Within(trace.complete) == frame) frames.push_back(frame);
    }
    return frames;
}

size_t ChooseFrame(const Trace& trace, std::string_view choice) {
    const std::vector<TimeRange> frames = Frames(trace);
    if (frames.empty()) throw TraceError("the trace holds no whole frame; a program marks frames with FrameMark()");
    if (choice == "worst") {
        const auto shorter = [](TimeRange a, TimeRange b) { return a.DurationNs() < b.DurationNs(); };
        return static_cast<size_t>(std::max_element(frames.begin(), frames.end(), shorter) - frames.begin());
    }
    size_t number = 0;
    const auto [stop, error] = std::from_chars(choice.data(), choice.data() + choice.size(), number);
    if (error == std::errc{} && stop == choice.data() + choice.size() && number < frames.size()) return number;
    throw TraceError("there is no frame \"" + std::string(choice) + "\"; choose from 0 to " +
                     std::to_string(frames.size() - 1) + ", or \"worst\"");
}

FrameAnalysis AnalyzeFrame(const Trace& trace, size_t frame) {
    const std::vector<TimeRange> frames = Frames(trace);
    const TimeRange range = frames.at(frame);
    const size_t median = detail::MedianFrame(frames);
    FrameAnalysis result;
    result.frame = frame;
    result.analysis = detail::AnalyzeRange(trace, range, trace.frameThread);
    result.waits = detail::WaitsIn(trace, range);
    result.medianFrame = median;
    result.medianNs = frames[median].DurationNs();
    result.differences = detail::DifferencesBetween(trace, result.analysis, frames[median]);
    return result;
}

}  // namespace chika::trace
