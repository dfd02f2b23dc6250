// Gathers everything that `analyze` reports about a trace, and renders it as text or JSON.
#pragma once

#include <chika/trace.hpp>
#include <optional>
#include <string>
#include <vector>

namespace chika::bench {

// The part of a recording to explain. Detailed answers come from the trace `detail`. For a long capture that is only
// one window: the one that holds the chosen frame, or by default the slowest frame.
struct Subject {
    // `frame` is an index into the frames of the recording's outline.
    Subject(const trace::Recording& whole, std::optional<trace::TimeRange> part, std::optional<size_t> frame);

    const trace::Recording& recording;
    std::optional<trace::TimeRange> range;
    std::shared_ptr<const trace::Trace> detail;
    std::optional<size_t> detailFrame;  // an index into the frames of `detail`
    bool isOneFrame = false;
};

struct Questions {
    std::vector<trace::Machine> machines{};  // to predict for; a what-if defaults to the recorded machine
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
    // Covers the subject's range. For one frame of a long capture, it covers only the window around that frame.
    trace::RunSummary summary{};
    trace::Analysis analysis{};                   // of the frame, if one was asked for
    std::optional<trace::FrameAnalysis> frame{};  // its own `analysis` is empty
    std::vector<trace::Prediction> predictions{};
    std::vector<trace::Prediction> whatIf{};  // the same with the speedups and without the dependencies
    std::vector<trace::Advice> advice{};
    std::vector<trace::Opportunity> opportunities{};
    std::vector<std::string> limitations{};
    std::string loss{};      // what the capture lacks, or why it should be recorded again
    std::string headline{};  // describes a stall, or else what delayed the chosen or the slowest frame
    trace::UnfinishedWork unfinished{};

    // What the indices in `analysis` refer to.
    const trace::Trace& Catalog() const { return frame ? *subject.detail : summary.catalog; }
    const trace::Trace& Outline() const { return subject.recording.Outline(); }
    trace::Percentiles FrameTimes() const;
    // The numbers of the frames that are over the budget, if there is one.
    std::vector<uint64_t> MissedFrames() const;
    // Returns the indices in `summary.frames` of up to five slowest frames, the slowest first.
    std::vector<size_t> SlowestFrames() const;
    // kNone is the time that the frame's thread spent outside jobs, scopes and waits.
    std::string NameOf(trace::NameIndex name) const;
};

// Throws TraceError for a question that this trace cannot answer.
Explanation Explain(const Subject& subject, Questions questions);

// Renders the answer and its evidence in lines of 100 columns. `details` adds the tables. Long lists are truncated.
std::string ExplanationText(const Explanation& all, bool details);
std::string ExplanationJson(const Explanation& explanation);

// As the user types it: "8", or "4+8x0.5".
std::string DescribeMachine(const trace::Machine& machine);

// Returns the number of threads in the trace that could run jobs, which is at least 1.
uint32_t RecordedThreads(const trace::Trace& trace);

}  // namespace chika::bench
