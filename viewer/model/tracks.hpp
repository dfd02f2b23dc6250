// The rows of the timeline that belong to no thread.
#pragma once

#include "model/gauge.hpp"

namespace chika::viewer {

// One span, or neighbours that are too narrow to tell apart, named for the longest.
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

struct Plot {
    NameIndex name = 0;
    double least = 0;
    double most = 0;
    Gauge heights;  // from 0 to 1
};

inline constexpr size_t kMostTracksOfAKind = 12;

// The locks that were held longest, then rows of asynchronous spans. Adds to `notes` what did not fit.
std::vector<Track> TracksOf(const Trace& trace, std::vector<std::string>& notes);
std::vector<Plot> PlotsOf(const Trace& trace, std::vector<std::string>& notes);
// Its spans' names are CpuStates.
SpanRow TimesOffCpu(const Thread& thread);

}  // namespace chika::viewer
