#include "check/stored.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace chika::bench {
namespace {

Finding JudgeStored(const Reading& baseline, const Reading& candidate, size_t cases, bool oneProcess,
                    const Comparison& comparison) {
    Finding finding{
        candidate.name,   Verdict::Inconclusive, "", UnpairedChange(baseline.samples, candidate.samples, cases),
        baseline.samples, candidate.samples};
    const bool sameWork = baseline.calibration == candidate.calibration;
    if (!finding.change->interval && oneProcess) {
        finding.message =
            "one repetition says nothing of the noise: make both runs with --benchmark_repetitions=10, and keep each "
            "repetition";
    } else if (!finding.change->interval) {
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
    } else if (finding.verdict =
                   Decide(*finding.change, ThresholdFor(finding, comparison.threshold, comparison.minChangeNs));
               finding.verdict == Verdict::Inconclusive) {
        finding.message = fmt::format("the interval crosses the threshold: run more {}, or use `check`",
                                      oneProcess ? "repetitions" : "--processes");
    }
    return finding;
}

void WarnOfDifferences(const StoredRun& baseline, const StoredRun& candidate, Comparison& comparison) {
    const auto warnIfDifferent = [&](std::string_view what, const std::string& before, const std::string& after) {
        if (before == after) return;
        comparison.warnings.push_back(
            fmt::format("the {} differ, which may be the cause of any change: {} against {}", what, before, after));
    };
    warnIfDifferent("machines", baseline.machine, candidate.machine);
    warnIfDifferent("builds", baseline.build, candidate.build);
    if (baseline.oneProcess) {
        comparison.warnings.emplace_back(
            "each side is one process, so the intervals leave out how processes differ: `check` is surer");
    }
    if (baseline.interrupted) comparison.warnings.emplace_back("the baseline's run was interrupted");
    if (candidate.interrupted) comparison.warnings.emplace_back("the candidate's run was interrupted");
}

}  // namespace

void CompareStored(const StoredRun& baseline, const StoredRun& candidate, Comparison& comparison) {
    std::vector<MatchedReadings> matches = Match(baseline.readings, candidate.readings);
    KeepOnly(comparison.only, matches);
    RequireCommonCase(matches);
    WarnOfDifferences(baseline, candidate, comparison);

    const size_t cases = std::ranges::count_if(
        matches, [](const MatchedReadings& match) { return !WhyNotComparable(match.baseline, match.candidate); });
    for (const MatchedReadings& match : matches) {
        auto obstacle = WhyNotComparable(match.baseline, match.candidate);
        comparison.findings.push_back(
            obstacle ? std::move(*obstacle)
                     : JudgeStored(*match.baseline, *match.candidate, cases, baseline.oneProcess, comparison));
    }
}

}  // namespace chika::bench
