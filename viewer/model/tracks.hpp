// The rows of the timeline that belong to no thread.
#pragma once

#include "model/gauge.hpp"

namespace chika::viewer {

// One span, or several neighbours that are too narrow to tell apart. Those take the name of the longest.
struct Span {
    int64_t startNs = 0;
    int64_t endNs = 0;
    NameIndex name = 0;
    SliceIndex slice = kNone;  // what a click selects
    uint32_t count = 1;
    int64_t longestNs = endNs - startNs;

    void Append(const Span& later) {
        const Span& longer = later.longestNs > longestNs ? later : *this;
        *this = {startNs,      std::max(endNs, later.endNs), longer.name,
                 longer.slice, count + later.count,          longer.longestNs};
    }
};

using SpanRow = SummaryTree<std::vector<Span>>;

struct Track {
    NameIndex lock = kNone;  // its spans are holds, named for the holder; otherwise they are asynchronous spans
    SpanRow spans;
};

struct ValueRange {
    double least = 0;
    double most = 0;
};

struct Plot {
    NameIndex name = 0;
    ValueRange values;
    // The level is 1 for the least value and 2 for the greatest. That leaves 0 for the time before the first point.
    Gauge levels;

    float LevelOf(double value) const;
    // The values that the plot has during that time. With thousands of points there, it is `values`, which is quicker.
    ValueRange ValuesIn(const Trace& trace, TimeRange range) const;
};

inline constexpr size_t kMostTracksOfAKind = 12;

// Returns a track for each of the locks that were held longest, and then the rows of asynchronous spans. If some do not
// fit, a sentence is added to `notes`.
std::vector<Track> TracksOf(const Trace& trace, std::vector<std::string>& notes);
std::vector<Plot> PlotsOf(const Trace& trace, std::vector<std::string>& notes);
// Returns the times when the thread was blocked or preempted. The `name` of each span holds a CpuState.
SpanRow TimesOffCpu(const Thread& thread);

}  // namespace chika::viewer
