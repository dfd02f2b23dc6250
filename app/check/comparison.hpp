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

// Ordered from most to least severe.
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

// The result of a whole comparison. It is also Error if no case could be judged.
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

// The name suffix of a case that counts the frames over the budget. Its samples are counts instead of times. Each is
// stored plus one, so that the ratio is defined even if a side misses no frames.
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

// Returns `threshold`, or `minChangeNs` as a fraction of the baseline's time if that is larger. The finding must have
// samples.
double ThresholdFor(const Finding& finding, double threshold, double minChangeNs);

// Inconclusive, but its change is estimated to be over the threshold.
bool LooksSlower(const Finding& finding, double threshold, double minChangeNs);

struct Comparison {
    std::string baseline;
    std::string candidate;
    Metric metric = Metric::Wall;
    double threshold = 0.05;
    double minChangeNs = 0;    // a change below this absolute time does not count; see ThresholdFor
    double frameBudgetNs = 0;  // if set, the number of frames over it is judged as an extra case
    std::string frameMark;     // for another tool's traces
    NamePattern only;
    bool strict = false;  // inconclusive and removed cases do not pass
    bool interrupted = false;
    std::vector<std::string> warnings;
    std::vector<Finding> findings;

    size_t Count(Verdict verdict) const;
    Outcome Overall() const;
    // Whether a case without a definite verdict keeps the comparison from passing: either it looks slower, or it is
    // inconclusive or removed under `strict`.
    bool IsUnproven(const Finding& finding) const;
    // Adds a warning unless it is there already.
    void Warn(std::string warning);
};

}  // namespace chika::bench
