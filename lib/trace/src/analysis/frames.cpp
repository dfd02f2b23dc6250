#include <chika/trace/frames.hpp>

#include "analysis/analyze_range.hpp"
#include "analysis/frame_list.hpp"
#include "analysis/load.hpp"
#include "graph/work_graph.hpp"
#include "sweep.hpp"

#include <charconv>
#include <numeric>
#include <set>

namespace chika::trace {
namespace detail {
namespace {

size_t PlaceOfMedian(const std::vector<TimeRange>& frames) {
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

std::set<NameIndex> NamesOn(const Trace& trace, std::span<const HoldStep> chain) {
    std::set<NameIndex> names{kNone};
    for (const HoldStep& step : chain) {
        if (step.slice != kNone) names.insert(trace.slices[step.slice].name);
    }
    return names;
}

std::vector<NameDifference> DifferencesBetween(const Trace& trace, const Analysis& frame,
                                               std::span<const HoldStep> chain, const Trace& medianTrace,
                                               TimeRange median) {
    std::map<NameIndex, NameDifference> byName;
    for (const NameTimes& times : frame.names) byName[times.name] = {.ownNs = times.ownNs, .count = times.runs.count};
    // A window contains every name of the window that holds the median frame, but at different indices.
    std::map<std::string_view, NameIndex> indexOfName;
    for (NameIndex name = 0; &medianTrace != &trace && name < trace.names.size(); ++name)
        indexOfName.emplace(trace.names[name], name);
    for (const NameTimes& times : TimesByName(medianTrace, median)) {
        const NameIndex name = indexOfName.empty() ? times.name : indexOfName[medianTrace.names[times.name]];
        byName[name].medianOwnNs = times.ownNs;
        byName[name].medianCount = times.runs.count;
    }
    byName[kNone] = {.ownNs = MeasureThread(trace, trace.frameThread, frame.range).outsideNs,
                     .medianOwnNs = MeasureThread(medianTrace, medianTrace.frameThread, median).outsideNs};

    const std::set<NameIndex> holding = NamesOn(trace, chain);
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

bool EndsInsideSlice(const Trace& trace, ThreadIndex thread) {
    if (thread == kNone) return false;
    const auto& rows = trace.threads[thread].rows;
    return !rows.empty() && trace.slices[rows[0].back()].cutEnd;
}

}  // namespace

FrameList::FrameList(const Trace& trace) : budgetNs(trace.frameBudgetNs) {
    const std::vector<int64_t>& marks = trace.frameMarks;
    const auto add = [&](TimeRange frame) {
        const auto given = trace.frameNumbers.find(frame.startNs);
        numbers.push_back(given == trace.frameNumbers.end() ? all.size() : given->second);
        all.push_back(frame);
    };
    std::optional<TimeRange> open;
    for (size_t index = 0; index < marks.size(); ++index) {
        TimeRange frame{marks[index], index + 1 < marks.size() ? marks[index + 1] : INT64_MAX};
        const auto end = std::upper_bound(trace.frameEnds.begin(), trace.frameEnds.end(), frame.startNs);
        if (end != trace.frameEnds.end()) frame.endNs = std::min(frame.endNs, *end);
        if (frame.endNs == INT64_MAX) open = {frame.startNs, trace.complete.endNs};
        if (frame.endNs == INT64_MAX || frame.DurationNs() == 0) continue;
        // Events with equal times are moved slightly apart, which can push a mark past the end of the capture. If no
        // events were dropped, that frame still counts as complete.
        const int64_t slackNs = trace.droppedEvents == 0 ? kClockSlackNs : 0;
        if (frame.startNs >= trace.complete.startNs && frame.endNs - slackNs <= trace.complete.endNs) add(frame);
    }
    if (!all.empty()) median = PlaceOfMedian(all);
    const auto findTypical = [&] {
        if (const MedianFrame& ofAll = trace.medianFrame; ofAll.trace) {
            typical = {ofAll.trace.get(), ofAll.range, ofAll.number};
        } else if (!all.empty()) {
            typical = {&trace, all[median], numbers[median]};
        }
    };
    findTypical();
    const bool reachesEnd = !trace.isWindow || trace.complete.endNs + kClockSlackNs >= trace.durationNs;
    lastIsOpen = open && reachesEnd && trace.complete.Contains(open->startNs) &&
                 open->DurationNs() >= kShortestHangNs && open->DurationNs() / 10 >= MedianNs() &&
                 EndsInsideSlice(trace, trace.frameThread);
    if (lastIsOpen) add(*open);
    findTypical();
}

uint32_t FrameList::FrameAt(int64_t timeNs) const {
    const auto frame = std::ranges::upper_bound(all, timeNs, {}, &TimeRange::endNs);
    return frame != all.end() && frame->Contains(timeNs) ? static_cast<uint32_t>(frame - all.begin()) : kNone;
}

}  // namespace detail

std::vector<TimeRange> Frames(const Trace& trace) {
    return detail::FrameList(trace).all;
}

std::vector<uint64_t> FrameNumbers(const Trace& trace) {
    return detail::FrameList(trace).numbers;
}

size_t ChooseFrame(const Trace& trace, std::string_view choice) {
    const detail::FrameList list(trace);
    const std::vector<TimeRange>& frames = list.all;
    if (frames.empty()) throw TraceError("the trace holds no whole frame; a program marks frames with FrameMark()");
    if (choice == "worst") {
        const auto shorter = [](TimeRange a, TimeRange b) { return a.DurationNs() < b.DurationNs(); };
        return static_cast<size_t>(std::max_element(frames.begin(), frames.end(), shorter) - frames.begin());
    }
    uint64_t number = 0;
    const auto [stop, error] = std::from_chars(choice.data(), choice.data() + choice.size(), number);
    const auto found = std::ranges::find(list.numbers, number);
    if (error == std::errc{} && stop == choice.data() + choice.size() && found != list.numbers.end())
        return static_cast<size_t>(found - list.numbers.begin());
    const auto [least, most] = std::ranges::minmax(list.numbers);
    throw TraceError("there is no frame \"" + std::string(choice) + "\"; choose from " + std::to_string(least) +
                     " to " + std::to_string(most) + ", or \"worst\"");
}

FrameAnalysis AnalyzeFrame(const Trace& trace, size_t frame) {
    const detail::FrameList frames(trace);
    const TimeRange range = frames.all.at(frame);
    FrameAnalysis result;
    result.frame = static_cast<size_t>(frames.numbers[frame]);
    result.analysis = detail::AnalyzeRange(trace, range, trace.frameThread);
    result.waits = detail::WaitsIn(trace, range);
    result.medianFrame = static_cast<size_t>(frames.typical.number);
    result.medianNs = frames.MedianNs();
    const std::vector<HoldStep> chain = HoldChain(trace, range);
    result.differences =
        detail::DifferencesBetween(trace, result.analysis, chain, *frames.typical.trace, frames.typical.range);
    result.heldBy = detail::SumHoldSteps(trace, chain);
    return result;
}

}  // namespace chika::trace
