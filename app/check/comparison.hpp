// What `check` and `compare` find.
#pragma once

#include <chika/trace/changes.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "check/change.hpp"
#include "support/name_pattern.hpp"

namespace chika::bench {

enum class Metric { Wall, Cpu, FrameP99 };
inline constexpr std::string_view kMetricWords[] = {"wall", "cpu", "frameP99"};

// Gravest first.
enum class Verdict {
    Error,   // the baseline cannot be run, a side's output is incomplete, or the two sides do different work
    Failed,  // the candidate crashes, hangs or fails verification
    Slower,
    Inconclusive,
    Faster,
    Unchanged,
    New,      // only the candidate has the case
    Removed,  // only the baseline has it
    Skipped,  // on both sides, since it has no such metric or its engine cannot run it
};
inline constexpr std::string_view kVerdictWords[] = {"error",     "failed", "slower",  "inconclusive", "faster",
                                                     "unchanged", "new",    "removed", "skipped"};

// Of a whole comparison. An error is also one in which no case could be judged.
enum class Outcome { Passed, Inconclusive, Failed, Error, Interrupted };
inline constexpr std::string_view kOutcomeWords[] = {"passed", "inconclusive", "failed", "error", "interrupted"};

inline std::string_view WordFor(Outcome outcome) {
    return kOutcomeWords[static_cast<size_t>(outcome)];
}
inline std::string_view WordFor(Metric metric) {
    return kMetricWords[static_cast<size_t>(metric)];
}
inline std::string_view WordFor(Verdict verdict) {
    return kVerdictWords[static_cast<size_t>(verdict)];
}

// Slower or faster if the whole interval is past the threshold, unchanged if it is within it, else inconclusive.
Verdict Decide(const Change& change, double threshold);

// The end of the name of a case that counts frames over the budget. Its samples are no times. Each is that count plus
// one, so that a ratio can be taken of sides that miss none.
inline constexpr std::string_view kMissedFrames = "missed frames of 1,000";

struct Finding {
    std::string name;
    Verdict verdict = Verdict::Inconclusive;
    std::string message{};  // why there is no answer, and what to do about it
    std::optional<Change> change{};
    std::vector<double> baselineNs{};  // a sample for each process
    std::vector<double> candidateNs{};
    std::vector<trace::Change> changes{};  // why it is slower

    bool CountsMissedFrames() const { return name.ends_with(kMissedFrames); }
};

// The threshold for a case that has samples.
double ThresholdFor(const Finding& finding, double threshold, double minChangeNs);

// Inconclusive, but its change is estimated to be over the threshold.
bool LooksSlower(const Finding& finding, double threshold, double minChangeNs);

struct Comparison {
    std::string baseline;
    std::string candidate;
    Metric metric = Metric::Wall;
    double threshold = 0.05;
    double minChangeNs = 0;    // raises the threshold of a case for which it is the larger change
    double frameBudgetNs = 0;  // if it is set, missed frames are a case
    std::string frameMark;     // for another tool's traces
    NamePattern only;
    bool strict = false;  // no inconclusive or removed case passes
    bool interrupted = false;
    std::vector<std::string> warnings;
    std::vector<Finding> findings;

    size_t Count(Verdict verdict) const;
    Outcome Overall() const;
    // Whether a case that has no verdict on its time keeps the comparison from passing.
    bool IsUnproven(const Finding& finding) const;
    // Adds a warning unless it is there already.
    void Warn(std::string warning);
};

}  // namespace chika::bench
