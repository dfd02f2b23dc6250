#include "model/names.hpp"

#include <cmath>
#include <unordered_map>

#include "model/text.hpp"

namespace chika::viewer {
namespace {

double SortKey(const NameRow& row, NameColumn column) {
    const NameTimes& first = row.times[0];
    switch (column) {
        case NameColumn::Count: return static_cast<double>(first.runs.count);
        case NameColumn::Own: return static_cast<double>(first.ownNs);
        case NameColumn::Total: return static_cast<double>(first.totalNs);
        case NameColumn::Median: return static_cast<double>(first.runs.p50Ns);
        case NameColumn::P99: return static_cast<double>(first.runs.p99Ns);
        case NameColumn::Longest: return static_cast<double>(first.runs.maxNs);
        case NameColumn::FirstCount: return row.Runs(0);
        case NameColumn::FirstOwn: return static_cast<double>(row.OwnNs(0));
        case NameColumn::OtherCount: return row.Runs(1);
        case NameColumn::OtherOwn: return static_cast<double>(row.OwnNs(1));
        case NameColumn::Change: return static_cast<double>(std::abs(row.ChangeNs()));
        case NameColumn::Ratio: return static_cast<double>(row.OwnNs(1) + 1) / static_cast<double>(row.OwnNs(0) + 1);
        case NameColumn::Name: break;
    }
    return 0;
}

struct TimedRun {
    int64_t lengthNs;
    SliceIndex slice;
};

// Finds the runs as TimesByName counts them. Each is cut to the range, and the stretches of a parked job are added up.
std::vector<TimedRun> RunsNamed(const Extent& extent, std::string_view label) {
    std::vector<TimedRun> runs;
    if (!extent.run) return runs;
    const Trace& trace = extent.run->trace;
    std::vector<bool> named;
    for (const std::string& each : extent.run->labels) named.push_back(each == label);
    std::unordered_map<SliceIndex, size_t> runOfParked;
    for (SliceIndex index = 0; index < trace.slices.size(); ++index) {
        const Slice& slice = trace.slices[index];
        if (!named[slice.name] || slice.neverRan || slice.kind > SliceKind::Scope) continue;
        const int64_t lengthNs = TimeRange{slice.startNs, slice.endNs}.Within(extent.range).DurationNs();
        if (lengthNs == 0 && (slice.DurationNs() > 0 || !extent.range.Contains(slice.startNs))) continue;
        const auto earlier = runOfParked.extract(slice.resumes);
        const size_t run = earlier ? earlier.mapped() : runs.size();
        if (!earlier) runs.push_back({0, index});
        runs[run].lengthNs += lengthNs;
        if (slice.parked) runOfParked[index] = run;
    }
    return runs;
}

}  // namespace

bool ComparesByFrame(const Extents& extents) {
    return extents[1].run && !extents[0].Frames().empty() && !extents[1].Frames().empty();
}

std::vector<NameRow> TabulateNames(const Extents& extents) {
    std::vector<NameRow> rows;
    std::unordered_map<std::string_view, size_t> rowOf;
    for (size_t side = 0; side < extents.size() && extents[side].run; ++side) {
        const Run& run = *extents[side].run;
        for (const NameTimes& times : TimesByName(run.trace, extents[side].range)) {
            // Names that differ only past the end of their labels keep a row each.
            size_t& row = rowOf.try_emplace(run.trace.names[times.name], rows.size()).first->second;
            if (row == rows.size()) rows.push_back({run.labels[times.name]});
            rows[row].times[side] = times;
        }
    }
    if (!ComparesByFrame(extents)) return rows;
    for (NameRow& row : rows) row.frames = {std::ssize(extents[0].Frames()), std::ssize(extents[1].Frames())};
    return rows;
}

std::vector<const NameRow*> SortNames(std::span<const NameRow> rows, const NameOrder& order) {
    std::vector<const NameRow*> sorted;
    for (const NameRow& row : rows) {
        if (order.firstRunOnly && row.times[0].runs.count == 0) continue;
        if (ContainsText(row.label, order.filter)) sorted.push_back(&row);
    }
    std::ranges::stable_sort(sorted, [&](const NameRow* a, const NameRow* b) {
        if (order.descending) std::swap(a, b);
        if (order.column == NameColumn::Name) return a->label < b->label;
        return SortKey(*a, order.column) < SortKey(*b, order.column);
    });
    return sorted;
}

double Histogram::EdgeNs(size_t bin) const {
    const auto lowNs = static_cast<double>(std::max<int64_t>(shortestNs, 1));
    return lowNs * std::pow(static_cast<double>(longestNs + 1) / lowNs, static_cast<double>(bin) / kBins);
}

Histogram HistogramOf(const Extents& extents, std::string_view label) {
    const std::array runs{RunsNamed(extents[0], label), RunsNamed(extents[1], label)};
    Histogram histogram{.label = std::string(label), .shortestNs = INT64_MAX};
    for (const std::vector<TimedRun>& ofSide : runs) {
        for (const TimedRun& run : ofSide) {
            histogram.shortestNs = std::min(histogram.shortestNs, run.lengthNs);
            histogram.longestNs = std::max(histogram.longestNs, run.lengthNs);
        }
    }
    histogram.shortestNs = std::min(histogram.shortestNs, histogram.longestNs);
    std::array<double, Histogram::kBins - 1> innerEdges{};
    for (size_t bin = 0; bin < innerEdges.size(); ++bin) innerEdges[bin] = histogram.EdgeNs(bin + 1);
    for (size_t side = 0; side < runs.size(); ++side) {
        for (const TimedRun& run : runs[side]) {
            const auto place = std::ranges::upper_bound(innerEdges, static_cast<double>(run.lengthNs));
            Histogram::Bin& bin = histogram.bins[side][place - innerEdges.begin()];
            ++bin.count;
            if (run.lengthNs > bin.longestNs) bin = {bin.count, run.slice, run.lengthNs};
        }
    }
    return histogram;
}

}  // namespace chika::viewer
