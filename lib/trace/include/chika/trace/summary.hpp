// The figures of a whole run, however long it is.
#pragma once

#include <chika/trace/frames.hpp>
#include <chika/trace/races.hpp>
#include <chika/trace/recording.hpp>

namespace chika::trace {

struct PlotSummary {
    std::string name;
    size_t count = 0;
    double least = 0;
    double most = 0;
    double last = 0;
};

struct NoteSummary {
    int64_t timeNs = 0;
    std::string by;  // the job, the scope or the thread
    std::string text;
};

std::vector<PlotSummary> PlotsIn(const Trace& trace, TimeRange range);
std::vector<NoteSummary> NotesIn(const Trace& trace, TimeRange range);

// The same figures as an analysis of the whole run at once would give. If the run has several windows, there are three
// differences. A percentile of more than 8,192 values is approximate, to within 0.1%. The critical path is the windows'
// critical paths, joined end to end. A race is found only if both accesses lie in one window or its margins.
struct RunSummary {
    // What the indices in `analysis` refer to. It has only names and threads.
    Trace catalog;
    Analysis analysis;  // without its load; its path's steps have no `job` and no `slice`
    uint64_t slices = 0;
    uint64_t dependencies = 0;
    uint64_t threadsWithSlices = 0;
    uint64_t accesses = 0;
    std::vector<TimeRange> frames;
    std::vector<uint64_t> frameNumbers;
    std::vector<Hitch> hitches;  // their frame indices refer to `frames`
    RaceReport races;            // without its indices of accesses
    std::vector<DeadlineReport> deadlines;
    std::vector<PlotSummary> plots;
    std::vector<NoteSummary> notes;
};

struct SummaryOptions {
    std::optional<TimeRange> range{};  // by default the DefaultRange
    bool findsCauses = true;           // whether to search for races and for the causes of hitches
    std::vector<Deadline> deadlines{};
    // Called after each window. Returning false ends the work with a TraceError.
    std::function<bool(double shareDone)> progress{};
};

// Analyses a few windows at a time, on threads of its own.
RunSummary Summarize(const Recording& recording, const SummaryOptions& options = {});

}  // namespace chika::trace
