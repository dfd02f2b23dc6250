#include "check/trend.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <utility>

#include "results/summary.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

void WarnOfDoubtfulRuns(Trend& trend) {
    const auto otherMachine = std::ranges::adjacent_find(trend.runs, std::not_equal_to(), &TrendRun::machine);
    if (otherMachine != trend.runs.end()) {
        trend.warnings.push_back(fmt::format("the machines differ: {} has {}, and {} has {}", otherMachine[0].file,
                                             otherMachine[0].machine, otherMachine[1].file, otherMachine[1].machine));
    }
    for (const Reading& reading : trend.runs.back().readings) {
        if (reading.status != CaseStatus::Failed) continue;
        trend.warnings.push_back(fmt::format("{} failed in the last run: {}", reading.name, reading.message));
    }
}

void GatherHistories(Trend& trend, const NamePattern& only) {
    std::map<std::string, size_t> positions;
    std::string unmatched;
    for (size_t run = 0; run < trend.runs.size(); ++run) {
        for (const Reading& reading : std::exchange(trend.runs[run].readings, {})) {
            if (reading.status != CaseStatus::Ok) continue;
            if (!only.Matches(reading.name)) {
                unmatched = reading.name;
                continue;
            }
            const auto [entry, added] = positions.emplace(reading.identity, trend.cases.size());
            if (added) trend.cases.emplace_back().name = reading.name;
            CaseHistory& history = trend.cases[entry->second];
            history.runs.push_back(run);
            history.timesNs.push_back(Median(reading.samples));
            history.checksums.push_back(reading.checksum);
        }
    }
    if (!trend.cases.empty()) return;
    if (!unmatched.empty()) only.RefuseAsUnmatched(unmatched);
    throw InputError("no run has a case with a time for this metric");
}

}  // namespace

std::string TrendRun::ShortName() const {
    return origin.label.empty() ? PathOf(file).filename().string() : origin.label;
}

Trend FindTrend(std::vector<TrendRun> runs, const NamePattern& only, double threshold) {
    const auto dateOf = [](const TrendRun& run) -> const std::string& { return run.origin.date; };
    if (std::ranges::count(runs, "", dateOf) == 0) std::ranges::stable_sort(runs, {}, dateOf);
    Trend trend{std::move(runs), {}, {}};
    WarnOfDoubtfulRuns(trend);
    GatherHistories(trend, only);
    for (CaseHistory& history : trend.cases) {
        history.found = FindStepsAndDrift(history.timesNs, threshold, trend.cases.size());
    }
    return trend;
}

}  // namespace chika::bench
