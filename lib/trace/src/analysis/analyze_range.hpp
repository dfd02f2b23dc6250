#pragma once

#include <chika/trace/analysis.hpp>
#include <chika/trace/races.hpp>

namespace chika::trace::detail {

// One of the pieces in which a long range is analysed. Time is split between the pieces. Whatever is counted belongs to
// just one of them, also if it crosses an edge.
struct Window {
    TimeRange own;
    TimeRange whole;

    bool IsLast() const { return own.endNs == whole.endNs; }
    bool Owns(int64_t timeNs) const { return own.Contains(timeNs) && (timeNs < own.endNs || IsLast()); }
};

// The values that the percentiles and the holders of locks were chosen from. Unlike those, they add up over windows.
struct Samples {
    std::vector<int64_t> queueWaitsNs;
    std::map<NameIndex, std::vector<int64_t>> runsNs;
    std::map<std::pair<NameIndex, std::string>, int64_t> heldNs;  // by the lock's name and its holder
};

// All but the load. The critical path ends where `pathThread` does, if that thread waits for jobs; otherwise it is the
// longest of all.
Analysis AnalyzeWindow(const Trace& trace, Window window, ThreadIndex pathThread, Samples& samples);
Analysis AnalyzeRange(const Trace& trace, TimeRange range, ThreadIndex pathThread);

std::vector<NameTimes> TimesByName(const Trace& trace, Window window, Samples& samples);
// Gives each lock its holder, and sorts them.
void RankLocks(std::vector<LockTimes>& locks, const Samples& samples);

// Counts a pair of accesses only if the later one is in that range.
RaceReport FindRacesEndingIn(const Trace& trace, TimeRange range);

}  // namespace chika::trace::detail
