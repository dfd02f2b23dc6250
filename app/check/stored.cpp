#include "check/stored.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "check/reading.hpp"

namespace chika::bench {
namespace {

Finding JudgeStored(const Reading& baseline, const Reading& candidate, size_t cases, const Comparison& comparison) {
    Finding finding{
        candidate.name,   Verdict::Inconclusive, "", UnpairedChange(baseline.samples, candidate.samples, cases),
        baseline.samples, candidate.samples};
    const bool sameWork = baseline.calibration == candidate.calibration;
    if (!finding.change->interval) {
        finding.message =
            "one process says nothing of how processes differ: make both runs with --processes 10, "
            "the second with --calibration " +
            comparison.baseline;
    } else if (!sameWork) {
        finding.change->interval.reset();
        finding.message =
            "the calibrations differ, so the runs did different amounts of work: make the second with "
            "--calibration " +
            comparison.baseline;
    } else if (finding.verdict = Decide(*finding.change, comparison.threshold);
               finding.verdict == Verdict::Inconclusive) {
        finding.message = "the interval crosses the threshold: run more --processes, or use `check`";
    }
    return finding;
}

void WarnOfDifferences(const Results& baseline, const Results& candidate, Comparison& comparison) {
    const auto warnIfDifferent = [&](std::string_view what, const std::string& before, const std::string& after) {
        if (before == after) return;
        comparison.warnings.push_back(
            fmt::format("the {} differ, which may be the cause of any change: {} against {}", what, before, after));
    };
    warnIfDifferent("machines", Describe(baseline.machine), Describe(candidate.machine));
    warnIfDifferent("builds", Describe(baseline.build), Describe(candidate.build));
    if (baseline.interrupted) comparison.warnings.emplace_back("the baseline's run was interrupted");
    if (candidate.interrupted) comparison.warnings.emplace_back("the candidate's run was interrupted");
}

}  // namespace

void CompareStored(const Results& baseline, const Results& candidate, Comparison& comparison) {
    const std::vector<Reading> before = ReadingsOf(baseline, comparison.metric, comparison.baseline);
    const std::vector<Reading> after = ReadingsOf(candidate, comparison.metric, comparison.candidate);
    const std::vector<MatchedReadings> matches = Match(before, after);
    RequireCommonCase(matches);
    WarnOfDifferences(baseline, candidate, comparison);

    const size_t cases = std::ranges::count_if(
        matches, [](const MatchedReadings& match) { return !WhyNotComparable(match.baseline, match.candidate); });
    for (const MatchedReadings& match : matches) {
        auto obstacle = WhyNotComparable(match.baseline, match.candidate);
        comparison.findings.push_back(obstacle ? std::move(*obstacle)
                                               : JudgeStored(*match.baseline, *match.candidate, cases, comparison));
    }
}

}  // namespace chika::bench
