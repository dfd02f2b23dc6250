#include "check/trend.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <map>
#include <regex>
#include <utility>

#include "results/summary.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

// ISO 8601 as we and Google Benchmark write it, in seconds since 1970. A date with no time zone is taken as UTC.
std::optional<double> InstantOf(const std::string& date) {
    static const std::regex kForm(
        R"((\d{4})-(\d\d)-(\d\d)(?:[Tt ](\d\d):(\d\d)(?::(\d\d(?:\.\d{1,9})?))? ?(?:[Zz]|([-+])(\d\d):?(\d\d)?)?)?)");
    std::smatch parts;
    if (!std::regex_match(date, parts, kForm)) return std::nullopt;
    const auto number = [&](size_t index) { return ParseNumber(parts.str(index)).value_or(0); };
    const auto day =
        std::chrono::year(static_cast<int>(number(1))) / static_cast<int>(number(2)) / static_cast<int>(number(3));
    if (!day.ok()) return std::nullopt;
    const double zoneMinutes = (parts[7] == "-" ? -1 : 1) * (60 * number(8) + number(9));
    const auto days = static_cast<double>(std::chrono::sys_days(day).time_since_epoch().count());
    return ((days * 24 + number(4)) * 60 + number(5) - zoneMinutes) * 60 + number(6);
}

void PutInOrderOfTime(Trend& trend) {
    const auto instantOf = [](const TrendRun& run) { return InstantOf(run.origin.date); };
    const auto undated = std::ranges::find_if_not(trend.runs, [&](auto& run) { return instantOf(run).has_value(); });
    if (undated == trend.runs.end()) {
        std::ranges::stable_sort(trend.runs, {}, instantOf);
    } else if (!undated->origin.date.empty()) {
        trend.warnings.push_back(fmt::format(
            "the date of {}, {}, is not of the form 2026-01-31T12:00:00Z, so the runs stay in the order given",
            undated->file, Quoted(undated->origin.date)));
    }
}

void WarnOfDoubtfulRuns(Trend& trend) {
    const auto hasWarning = [](const TrendRun& run) { return !run.warnings.empty(); };
    if (const auto first = std::ranges::find_if(trend.runs, hasWarning); first != trend.runs.end()) {
        const size_t others = std::ranges::count_if(trend.runs, hasWarning) - 1;
        trend.warnings.push_back(
            fmt::format("{}: {}{}", first->file, first->warnings.back(),
                        others > 0 ? " (" + Counted(others, "other run") + " had warnings too)" : ""));
    }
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
            history.workloads.push_back(reading.work);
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
    Trend trend{std::move(runs), {}, {}};
    PutInOrderOfTime(trend);
    WarnOfDoubtfulRuns(trend);
    GatherHistories(trend, only);
    for (CaseHistory& history : trend.cases) {
        history.found = FindStepsAndDrift(history.timesNs, threshold, trend.cases.size());
        history.isTooNoisy = history.found.leastVisibleStep > threshold;
    }
    return trend;
}

}  // namespace chika::bench
