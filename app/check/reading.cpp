#include "check/reading.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "check/google_benchmark.hpp"
#include "results/results_json.hpp"
#include "support/duration.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

std::vector<double> SamplesOf(const Case& measured, Metric metric) {
    if (metric == Metric::Wall) return measured.TimeNs().ProcessMedians();
    if (metric == Metric::Cpu) return measured.cpuNs.ProcessMedians();
    if (!measured.frameNs) return {};
    return measured.frameNs->p99ByProcess.empty() ? std::vector{measured.frameNs->p99} : measured.frameNs->p99ByProcess;
}

// The checksum does not cover the tasks' costs, so the description includes the total work too.
std::string DescribeWork(const WorkDone& work) {
    if (work.checksum.empty()) return "";
    return fmt::format("{} of {} in all (checksum {})", Counted(work.tasks, "task"), FormatDuration(work.workNs),
                       work.checksum);
}

bool Is(const Reading* reading, CaseStatus status) {
    return reading && reading->status == status;
}

}  // namespace

Reading ReadingOf(const Case& measured, const Calibration& calibration, Metric metric) {
    Reading reading{measured.Label(),
                    measured.status,
                    measured.message,
                    SamplesOf(measured, metric),
                    DescribeWork(measured.work),
                    measured.calibration.value_or(calibration),
                    measured.Identity()};
    if (reading.status == CaseStatus::Ok && reading.samples.empty()) {
        reading.status = CaseStatus::Skipped;
        reading.message = metric == Metric::Cpu ? "it has no CPU times" : "it has no frames";
    }
    return reading;
}

Reading MissedFramesOf(std::span<const double> framesNs, double budgetNs, const std::string& prefix) {
    const std::string name = prefix + std::string(kMissedFrames);
    if (framesNs.empty()) return {name, CaseStatus::Skipped, "it has no frames"};
    const auto missed = static_cast<double>(std::ranges::count_if(framesNs, [&](double ns) { return ns > budgetNs; }));
    return {name, CaseStatus::Ok, "", {1 + 1000 * missed / static_cast<double>(framesNs.size())}};
}

StoredRun StoredRunOf(const Results& results, std::string_view source, Metric metric) {
    std::vector<Reading> readings;
    std::set<std::string> identities;
    for (const Case& measured : results.cases) {
        readings.push_back(ReadingOf(measured, results.calibration, metric));
        if (identities.insert(readings.back().identity).second) continue;
        throw InputError(fmt::format("{}: the case {} is there twice: give each scenario its own name",
                                     Printable(source), Quoted(readings.back().name)));
    }
    return {std::move(readings),     results.origin,      Describe(results.machine),
            Describe(results.build), results.interrupted, WarningsOnConditions(results)};
}

StoredRun ReadStoredRun(std::string_view text, std::string_view source, Metric metric) {
    const std::string json = WithoutNonFinite(text);
    const JsonDocument document(json, source);
    const JsonValue root = document.Root();
    if (root.Is(JsonKind::Object) && root.Find("benchmarks")) return ReadGoogleBenchmark(root, metric);
    return StoredRunOf(ReadResults(text, source), source, metric);
}

std::optional<Finding> WhyNotComparable(const Reading* baseline, const Reading* candidate) {
    const std::string& name = MatchedReadings{baseline, candidate}.Name();
    if (!candidate) return Finding{name, Verdict::Removed, "only the baseline has it"};
    if (Is(baseline, CaseStatus::Failed)) return Finding{name, Verdict::Error, "baseline: " + baseline->message};
    if (Is(candidate, CaseStatus::Failed)) return Finding{name, Verdict::Failed, "candidate: " + candidate->message};
    if (!baseline) return Finding{name, Verdict::New, "only the candidate has it"};
    if (Is(candidate, CaseStatus::Skipped)) {
        if (Is(baseline, CaseStatus::Skipped)) return Finding{name, Verdict::Skipped, candidate->message};
        return Finding{name, Verdict::Error,
                       fmt::format("only the candidate skips it ({}): make it run, or leave it out with --only",
                                   candidate->message)};
    }
    if (Is(baseline, CaseStatus::Skipped)) return Finding{name, Verdict::New, "baseline: " + baseline->message};
    if (!baseline->work.empty() && !candidate->work.empty() && baseline->work != candidate->work) {
        return Finding{name, Verdict::Error,
                       fmt::format("the two sides do different work, so give both the same scenario: the baseline "
                                   "has {}, the candidate {}",
                                   baseline->work, candidate->work)};
    }
    return std::nullopt;
}

std::vector<MatchedReadings> Match(const std::vector<Reading>& baseline, const std::vector<Reading>& candidate) {
    std::vector<MatchedReadings> matches;
    std::map<std::string_view, size_t> positions;
    for (const Reading& reading : candidate) {
        positions[reading.identity] = matches.size();
        matches.push_back({nullptr, &reading});
    }
    for (const Reading& reading : baseline) {
        const auto [position, added] = positions.emplace(reading.identity, matches.size());
        if (added) matches.emplace_back();
        matches[position->second].baseline = &reading;
    }
    return matches;
}

void KeepOnly(const NamePattern& pattern, std::vector<MatchedReadings>& matches) {
    if (matches.empty()) return;
    const std::string& example = matches.back().Name();
    std::erase_if(matches, [&](const MatchedReadings& match) { return !pattern.Matches(match.Name()); });
    if (matches.empty()) pattern.RefuseAsUnmatched(example);
}

void RequireCommonCase(const std::vector<MatchedReadings>& matches) {
    if (std::ranges::any_of(matches, [](const auto& match) { return match.baseline && match.candidate; })) return;
    const auto example = [&](const Reading* MatchedReadings::* side) {
        const auto match = std::ranges::find_if(matches, side);
        return match == matches.end() ? "no cases" : "cases such as " + Quoted(match->Name());
    };
    throw InputError(
        fmt::format("the two sides have no case in common: the baseline has {}, the candidate {}; make both write the "
                    "same kind of output",
                    example(&MatchedReadings::baseline), example(&MatchedReadings::candidate)));
}

}  // namespace chika::bench
