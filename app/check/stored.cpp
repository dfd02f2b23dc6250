#include "check/stored.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "results/summary.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

// Returns the largest factor by which a scenario's work can differ between the two calibrations.
double WorkFactor(const Calibration& a, const Calibration& b) {
    const auto factor = [](double x, double y) { return std::exp(std::abs(LogTime(x) - LogTime(y))); };
    return std::max(factor(a.computeNs, b.computeNs), factor(a.memoryNs, b.memoryNs));
}

Finding JudgeStored(const Reading& baseline, const Reading& candidate, size_t cases, const Comparison& comparison) {
    Change change = UnpairedChange(baseline.samples, candidate.samples, cases);
    const double factor = WorkFactor(baseline.calibration, candidate.calibration);
    change.interval = {(1 + change.interval->low) / factor - 1, (1 + change.interval->high) * factor - 1};

    Finding finding{candidate.name, Verdict::Inconclusive, "", change, baseline.samples, candidate.samples};
    finding.verdict = Decide(change, ThresholdFor(finding, comparison.threshold, comparison.minChangeNs));
    if (finding.verdict != Verdict::Inconclusive) return finding;
    if (std::min(baseline.samples.size(), candidate.samples.size()) == 1) {
        finding.message =
            "one process on a side can show only a large change: give --baseline and --candidate several files each, "
            "make each file with `run --processes 10`, or use `check`";
    } else if (factor > 1) {
        finding.message =
            "the calibrations differ, so the runs did different amounts of work: make the second with --calibration " +
            comparison.baseline;
    } else {
        finding.message = "the interval crosses the threshold: measure more processes, or use `check`";
    }
    return finding;
}

void WarnOfDifferences(const StoredRun& baseline, const StoredRun& candidate, Comparison& comparison) {
    const auto warnIfDifferent = [&](std::string_view what, const std::string& before, const std::string& after) {
        if (before == after) return;
        comparison.Warn(fmt::format("the {} differ, which may be the cause of any change: {} against {}", what,
                                    before.empty() ? "an unknown one" : before,
                                    after.empty() ? "an unknown one" : after));
    };
    warnIfDifferent("machines", baseline.machine, candidate.machine);
    warnIfDifferent("builds", baseline.build, candidate.build);
    for (const std::string& warning : baseline.warnings) comparison.Warn("baseline: " + warning);
    for (const std::string& warning : candidate.warnings) comparison.Warn("candidate: " + warning);
    if (baseline.interrupted) comparison.Warn("the baseline's run was interrupted");
    if (candidate.interrupted) comparison.Warn("the candidate's run was interrupted");
}

// If the case failed or was skipped in any file, it gets that status for the whole side.
void JoinReading(Reading& joined, const Reading& more) {
    if (joined.status == CaseStatus::Ok && more.status == CaseStatus::Ok && joined.work != more.work) {
        throw InputError(fmt::format("the files of one side do different work in {}: {} against {}", Quoted(more.name),
                                     joined.work, more.work));
    }
    if (more.status > joined.status) joined = more;
    if (joined.status == CaseStatus::Ok) joined.samples.push_back(Median(more.samples));
}

// A side's time is the median over its files, so the same must hold for the calibration that goes with that time.
Calibration MedianOf(const std::vector<Calibration>& calibrations) {
    const auto median = [&](double Calibration::* member) {
        std::vector<double> values(calibrations.size());
        std::ranges::transform(calibrations, values.begin(), member);
        return Median(values);
    };
    return {median(&Calibration::computeNs), median(&Calibration::memoryNs)};
}

}  // namespace

StoredRun JoinRuns(std::vector<StoredRun> runs) {
    if (runs.size() == 1) return std::move(runs.front());
    StoredRun joined = runs.front();
    joined.readings.clear();
    std::map<std::string, size_t> positions;
    std::map<std::string, std::vector<Calibration>> calibrations;
    for (const StoredRun& run : runs) {
        joined.interrupted |= run.interrupted;
        joined.warnings.insert(joined.warnings.end(), run.warnings.begin(), run.warnings.end());
        if (run.machine != joined.machine) {
            joined.warnings.push_back(fmt::format("the machines differ: {} and {}", joined.machine, run.machine));
        }
        if (run.build != joined.build) {
            joined.warnings.push_back(fmt::format("the builds differ: {} and {}", joined.build, run.build));
        }
        for (const Reading& reading : run.readings) {
            const auto [position, isNew] = positions.emplace(reading.identity, joined.readings.size());
            if (isNew) joined.readings.emplace_back(reading).samples.clear();
            JoinReading(joined.readings[position->second], reading);
            calibrations[reading.identity].push_back(reading.calibration);
        }
    }
    for (Reading& reading : joined.readings) reading.calibration = MedianOf(calibrations[reading.identity]);
    return joined;
}

void CompareStored(const StoredRun& baseline, const StoredRun& candidate, Comparison& comparison) {
    std::vector<MatchedReadings> matches = Match(baseline.readings, candidate.readings);
    KeepOnly(comparison.only, matches);
    RequireCommonCase(matches);
    WarnOfDifferences(baseline, candidate, comparison);

    const size_t cases = std::ranges::count_if(
        matches, [](const MatchedReadings& match) { return !WhyNotComparable(match.baseline, match.candidate); });
    for (const MatchedReadings& match : matches) {
        std::optional<Finding> finding = WhyNotComparable(match.baseline, match.candidate);
        if ((!match.baseline && baseline.interrupted) || (!match.candidate && candidate.interrupted)) {
            finding = {match.Name(), Verdict::Error,
                       "a run was interrupted before it had measured this: make it again"};
        }
        comparison.findings.push_back(finding ? std::move(*finding)
                                              : JudgeStored(*match.baseline, *match.candidate, cases, comparison));
    }
}

}  // namespace chika::bench
