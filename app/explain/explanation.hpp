// All that `analyze` says about a trace, and its two forms.
#pragma once

#include <chika/trace.hpp>
#include <optional>
#include <string>
#include <vector>

namespace chika::bench {

struct Questions {
    std::optional<size_t> frame{};
    std::vector<uint32_t> threads{};  // to predict; with a what-if, by default as many as were recorded
    std::vector<trace::Speedup> speedups{};
    std::vector<trace::NamedDependency> without{};
    trace::SchedulerCosts costs{};

    bool AsksWhatIf() const { return !speedups.empty() || !without.empty(); }
};

struct PlotSummary {
    trace::NameIndex name = 0;
    size_t count = 0;
    double least = 0;
    double most = 0;
    double last = 0;
};

struct Explanation {
    const trace::Trace& trace;
    Questions questions;
    trace::Analysis analysis{};                   // of the frame, if one was asked for
    std::optional<trace::FrameAnalysis> frame{};  // its own `analysis` is empty
    std::vector<trace::TimeRange> frames{};
    std::vector<trace::Prediction> predictions{};
    std::vector<trace::Prediction> whatIf{};  // the same with the speedups and without the dependencies
    std::vector<trace::Advice> advice{};
    std::vector<std::string> limitations{};
    std::string headline{};  // the stall, or what held the chosen frame, or else the slowest
    // Of the whole trace.
    std::vector<trace::Hitch> hitches{};
    trace::RaceReport races{};
    trace::UnfinishedWork unfinished{};

    size_t ThreadsWithSlices() const;
    trace::Percentiles FrameTimes() const;
    // At most five frame numbers, the slowest first.
    std::vector<size_t> SlowestFrames() const;
    // Those in the range.
    std::span<const trace::Note> Notes() const;
    std::vector<PlotSummary> Plots() const;
    // kNone is the time that the frame's thread spent outside jobs, scopes and waits.
    std::string NameOf(trace::NameIndex name) const;
};

// Throws TraceError for a question that this trace cannot answer.
Explanation Explain(const trace::Trace& trace, Questions questions);

// Long lists are cut short.
std::string ExplanationText(const Explanation& all);
std::string ExplanationJson(const Explanation& explanation);

// The threads that could run jobs, at least 1.
uint32_t RecordedThreads(const trace::Trace& trace);

}  // namespace chika::bench
