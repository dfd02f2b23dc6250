#include "model/tracks.hpp"

#include <numeric>

#include "model/text.hpp"

namespace chika::viewer {
namespace {

Track TrackOfLock(const Trace& trace, LockIndex lock) {
    std::vector<Span> spans;
    for (const uint32_t index : trace.holdsOfLock[lock]) {
        const LockHold& hold = trace.lockHolds[index];
        const SliceIndex slice = hold.thread == kNone ? trace.SliceAt(hold.releaseThread, hold.range.endNs)
                                                      : trace.SliceAt(hold.thread, hold.range.startNs);
        const JobIndex job = slice == kNone ? kNone : trace.slices[slice].job;
        const NameIndex name = slice == kNone ? trace.locks[lock]
                               : job == kNone ? trace.slices[slice].name
                                              : trace.jobs[job].name;
        spans.push_back({hold.range.startNs, hold.range.endNs, name, slice});
    }
    return {trace.locks[lock], SpanRow(std::move(spans))};
}

void NoteLeftOut(size_t count, std::string_view noun, std::vector<std::string>& notes) {
    if (count > 0) notes.push_back("The timeline has no room for " + FormatCount(count, noun) + '.');
}

}  // namespace

std::vector<Track> TracksOf(const Trace& trace, std::vector<std::string>& notes) {
    std::vector<int64_t> heldNs(trace.locks.size());
    for (const LockHold& hold : trace.lockHolds) heldNs[hold.lock] += hold.range.DurationNs();
    std::vector<LockIndex> locks(trace.locks.size());
    std::iota(locks.begin(), locks.end(), 0);
    std::ranges::stable_sort(locks, std::greater(), [&](LockIndex lock) { return heldNs[lock]; });
    locks.resize(std::min(locks.size(), kMostTracksOfAKind));
    NoteLeftOut(trace.locks.size() - locks.size(), "more lock", notes);

    std::vector<std::vector<Span>> rows;
    size_t leftOut = 0;
    for (const auto& [range, name] : trace.asyncSpans) {
        auto row = std::ranges::find_if(
            rows, [startNs = range.startNs](const auto& each) { return each.back().endNs <= startNs; });
        if (row == rows.end() && rows.size() < kMostTracksOfAKind) row = rows.emplace(rows.end());
        if (row == rows.end()) {
            ++leftOut;
        } else {
            row->push_back({range.startNs, range.endNs, name});
        }
    }
    NoteLeftOut(leftOut, "more asynchronous span", notes);

    std::vector<Track> tracks;
    tracks.reserve(locks.size() + rows.size());
    for (const LockIndex lock : locks) tracks.push_back(TrackOfLock(trace, lock));
    for (std::vector<Span>& row : rows) tracks.push_back({kNone, SpanRow(std::move(row))});
    return tracks;
}

float Plot::LevelOf(double value) const {
    // The values are halved first, so that no difference overflows.
    const double height = values.most / 2 - values.least / 2;
    return height > 0 ? 1 + static_cast<float>((value / 2 - values.least / 2) / height) : 1;
}

ValueRange Plot::ValuesIn(const Trace& trace, TimeRange range) const {
    constexpr ptrdiff_t kMostScanned = 4000;
    const std::vector<PlotPoint>& points = trace.plots.at(name);
    auto first = std::ranges::upper_bound(points, range.startNs, {}, &PlotPoint::timeNs);
    if (first != points.begin()) --first;  // its value still holds when the range starts
    const auto end = std::ranges::upper_bound(first, points.end(), range.endNs, {}, &PlotPoint::timeNs);
    if (first == end || end - first > kMostScanned) return values;
    const auto [least, most] = std::ranges::minmax_element(first, end, {}, &PlotPoint::value);
    return {least->value, most->value};
}

std::vector<Plot> PlotsOf(const Trace& trace, std::vector<std::string>& notes) {
    std::vector<Plot> plots;
    for (const auto& [name, points] : trace.plots) {
        if (plots.size() == kMostTracksOfAKind) break;
        const auto [least, most] = std::ranges::minmax(points, {}, &PlotPoint::value);
        Plot plot{name, {least.value, most.value}, {}};
        std::vector<int64_t> times;
        std::vector<float> levels;
        for (const auto& [timeNs, value] : points) {
            if (times.empty() || times.back() != timeNs) {
                times.push_back(timeNs);
                levels.emplace_back();
            }
            levels.back() = plot.LevelOf(value);
        }
        times.push_back(std::max(trace.durationNs, times.back() + 1));
        plot.levels = Gauge::Stepping(std::move(times), std::move(levels));
        plots.push_back(std::move(plot));
    }
    NoteLeftOut(trace.plots.size() - plots.size(), "more plot", notes);
    return plots;
}

SpanRow TimesOffCpu(const Thread& thread) {
    std::vector<Span> spans;
    spans.reserve(thread.offCpu.size());
    for (const auto& [range, state] : thread.offCpu)
        spans.push_back({range.startNs, range.endNs, static_cast<NameIndex>(state)});
    return SpanRow(std::move(spans));
}

}  // namespace chika::viewer
