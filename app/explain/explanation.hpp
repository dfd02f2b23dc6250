// All that `analyze` says about a trace, and its two forms.
#pragma once

#include <chika/trace.hpp>
#include <optional>
#include <string>
#include <vector>

namespace chika::bench {

struct Questions {
    std::optional<size_t> frame{};
    std::vector<uint32_t> threads{};  // to predict; with speedups, by default as many as were recorded
    std::vector<trace::Speedup> speedups{};
    trace::SchedulerCosts costs{};
};

struct Explanation {
    const trace::Trace& trace;
    Questions questions;
    trace::Analysis analysis{};                   // of the frame, if one was asked for
    std::optional<trace::FrameAnalysis> frame{};  // its own `analysis` is empty
    std::vector<trace::TimeRange> frames{};
    std::vector<trace::Prediction> predictions{};
    std::vector<trace::Prediction> whatIf{};  // the same with the speedups, if there are any
    std::vector<trace::Advice> advice{};
    std::vector<std::string> limitations{};

    size_t ThreadsWithSlices() const;
    trace::Percentiles FrameTimes() const;
    // At most five frame numbers, the slowest first.
    std::vector<size_t> SlowestFrames() const;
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
