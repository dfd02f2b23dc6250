#pragma once

#include <chika/trace/analysis.hpp>
#include <chika/trace/races.hpp>

namespace chika::trace::detail {

// One of the pieces in which a long range is analysed. `own` is this piece, and `whole` is the full range. Durations
// are divided between the pieces. Anything that is counted belongs to exactly one piece, even if it crosses a boundary.
struct Window {
    TimeRange own;
    TimeRange whole;

    bool IsLast() const { return own.endNs == whole.endNs; }
    bool Owns(int64_t timeNs) const { return own.Contains(timeNs) && (timeNs < own.endNs || IsLast()); }
};

// The raw values behind the percentiles and the lock holders. Unlike those results, they can be merged across windows.
struct Samples {
    std::vector<int64_t> queueWaitsNs;
    std::map<NameIndex, std::vector<int64_t>> runsNs;
    std::map<std::pair<NameIndex, std::string>, int64_t> heldNs;  // by the lock's name and its holder
};

// Computes everything except Analysis::load. The critical path is chosen as in FindCriticalPath, with `pathThread` as
// the thread that it ends on.
Analysis AnalyzeWindow(const Trace& trace, Window window, ThreadIndex pathThread, Samples& samples);
Analysis AnalyzeRange(const Trace& trace, TimeRange range, ThreadIndex pathThread);

std::vector<NameTimes> TimesByName(const Trace& trace, Window window, Samples& samples);
// Gives each lock its holder, and sorts them.
void RankLocks(std::vector<LockTimes>& locks, const Samples& samples);

// Counts a pair of accesses only if the later one is in that range.
RaceReport FindRacesEndingIn(const Trace& trace, TimeRange range);

}  // namespace chika::trace::detail
