// All that `analyze` says about a trace, and its two forms.
#pragma once

#include <chika/trace.hpp>
#include <optional>
#include <string>
#include <vector>

namespace chika::bench {

// What is to be explained, and the trace that the detailed answers are drawn from. For a long capture that trace is the
// window with the chosen frame, or else with the slowest one.
struct Subject {
    // `frame` is a place among the frames of the recording's outline.
    Subject(const trace::Recording& whole, std::optional<trace::TimeRange> part, std::optional<size_t> frame);

    const trace::Recording& recording;
    std::optional<trace::TimeRange> range;
    std::shared_ptr<const trace::Trace> detail;
    std::optional<size_t> detailFrame;  // a place in `detail`
    bool isOneFrame = false;
};

struct Questions {
    std::vector<trace::Machine> machines{};  // to predict; with a what-if, by default the one that was recorded
    std::vector<trace::Speedup> speedups{};
    std::vector<trace::NamedDependency> without{};
    trace::SchedulerCosts costs{};
    std::vector<trace::Deadline> deadlines{};
    std::function<bool(double shareDone)> progress{};

    bool AsksWhatIf() const { return !speedups.empty() || !without.empty(); }
};

struct Explanation {
    const Subject& subject;
    Questions questions;
    // Of the range. For one frame of a long capture, it is of the window around that frame.
    trace::RunSummary summary{};
    trace::Analysis analysis{};                   // of the frame, if one was asked for
    std::optional<trace::FrameAnalysis> frame{};  // its own `analysis` is empty
    std::vector<trace::Prediction> predictions{};
    std::vector<trace::Prediction> whatIf{};  // the same with the speedups and without the dependencies
    std::vector<trace::Advice> advice{};
    std::vector<trace::Opportunity> opportunities{};
    std::vector<std::string> limitations{};
    std::string loss{};      // what the capture lacks, or why it should be recorded again
    std::string headline{};  // the stall, or what held the chosen frame, or else the slowest
    trace::UnfinishedWork unfinished{};

    // What the indices in `analysis` refer to.
    const trace::Trace& Catalog() const { return frame ? *subject.detail : summary.catalog; }
    const trace::Trace& Outline() const { return subject.recording.Outline(); }
    trace::Percentiles FrameTimes() const;
    // The numbers of the frames that are over the budget, if there is one.
    std::vector<uint64_t> MissedFrames() const;
    // At most five places among the summary's frames, the slowest first.
    std::vector<size_t> SlowestFrames() const;
    // kNone is the time that the frame's thread spent outside jobs, scopes and waits.
    std::string NameOf(trace::NameIndex name) const;
};

// Throws TraceError for a question that this trace cannot answer.
Explanation Explain(const Subject& subject, Questions questions);

// The answer and its evidence, in 100 columns. `details` adds the tables. Long lists are cut short.
std::string ExplanationText(const Explanation& all, bool details);
std::string ExplanationJson(const Explanation& explanation);

// As the user types it: "8", or "4+8x0.5".
std::string DescribeMachine(const trace::Machine& machine);

// The threads that could run jobs, at least 1.
uint32_t RecordedThreads(const trace::Trace& trace);

}  // namespace chika::bench
