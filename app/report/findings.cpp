#include "report/findings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "check/change.hpp"
#include "report/break_even.hpp"
#include "results/summary.hpp"
#include "support/duration.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

constexpr double kAlwaysTied = 0.02;
constexpr double kNearlyBest = 0.05;
constexpr double kNoisySpread = 0.10;

std::string ValueOf(const Case& measured, std::string_view name) {
    const auto found = std::ranges::find(measured.parameters, name, &Parameter::name);
    return found == measured.parameters.end() ? "" : found->Text();
}

// Describes a case by its swept parameters and its engine, as in "cost=1us chika". The parameter `but` is left out.
std::string Setting(const Case& measured, std::span<const std::string> swept, std::string_view but = {}) {
    std::string text;
    for (const std::string& name : swept) {
        if (name != but) text += fmt::format("{}={} ", name, ValueOf(measured, name));
    }
    return text + measured.engine;
}

Series RankedSeries(const Case& measured) {
    if (!IsRankedByFrame(measured) || measured.frameNs->p50ByProcess.empty()) return measured.TimeNs();
    Series medians;
    for (const double median : measured.frameNs->p50ByProcess) medians.AddProcess({median});
    return medians;
}

// Two cases are tied if they are within 2%, or if the confidence interval does not show which is faster.
bool IsTied(const Case& other, const Case& best) {
    if (RankedNs(other) <= RankedNs(best) * (1 + kAlwaysTied)) return true;
    const auto interval = ChangeOfMedian(RankedSeries(best), RankedSeries(other)).interval;
    return interval && interval->low <= 0;
}

void AddSimulatedBestValues(const CaseList& rivals, const std::string& name, std::string_view setting,
                            std::vector<std::string>& findings) {
    for (const SimulatedTime& wanted : rivals.front()->simulated) {
        std::map<double, const Case*> byTime;
        for (const Case* measured : rivals) {
            const auto found = std::ranges::find(measured->simulated, wanted.threads, &SimulatedTime::threads);
            if (found == measured->simulated.end()) return;
            byTime.emplace(IsRankedByFrame(*measured) ? found->frameNs : found->timeNs, measured);
        }
        findings.push_back(fmt::format("Best {} on {}, simulated from {}: {} ({}).", name,
                                       Counted(wanted.threads, "thread"), setting,
                                       ValueOf(*byTime.begin()->second, name), FormatDuration(byTime.begin()->first)));
    }
}

std::string BestValue(const CaseList& rivals, const std::string& name, std::string_view setting) {
    if (!ShowNoise(rivals)) {
        return fmt::format("No {} is named for {}: one process does not show the noise, so raise --processes.", name,
                           setting);
    }
    const Case& best = Fastest(rivals);
    std::vector<std::string> tied;
    for (const Case* other : rivals) {
        if (other == &best || IsTied(*other, best)) tied.push_back(ValueOf(*other, name));
    }
    if (tied.size() == rivals.size()) {
        return fmt::format("No {} stands out for {}: the differences are within the noise.", name, setting);
    }
    return fmt::format("Best {} for {}: {} ({}){}.", name, setting, fmt::join(tied, " or "),
                       FormatDuration(RankedNs(best)), tied.size() > 1 ? ", which cannot be told apart" : "");
}

std::string DescribeBreakEven(const BreakEven& found, std::string_view setting) {
    constexpr std::string_view kForms[] = {"tasks of {}", "tasks under {}, the smallest tried",
                                           "not reached by tasks of {}, the largest tried"};
    return fmt::format(
        "Break-even (50% efficiency) for {}: {}.", setting,
        fmt::format(fmt::runtime(kForms[static_cast<size_t>(found.kind)]), FormatDuration(found.taskNs)));
}

void JudgeParameter(const CaseList& cases, std::span<const std::string> swept, const std::string& name,
                    std::vector<std::string>& findings) {
    const auto rest = [&](const Case& measured) {
        return fmt::format("{} on {}", Setting(measured, swept, name), Counted(measured.threads, "thread"));
    };
    for (const CaseList& rivals : GroupBy(cases, rest)) {
        if (rivals.size() < 2 || rivals.front()->engine == "serial") continue;
        if (AskForSameWork(rivals)) {
            findings.push_back(BestValue(rivals, name, rest(*rivals.front())));
            AddSimulatedBestValues(rivals, name, rest(*rivals.front()), findings);
        } else if (const auto found = FindBreakEven(rivals)) {
            findings.push_back(DescribeBreakEven(*found, rest(*rivals.front())));
        }
    }
}

uint32_t FewestThreads(const CaseList& rivals) {
    const double bestNs = RankedNs(Fastest(rivals));
    uint32_t fewest = UINT32_MAX;
    for (const Case* other : rivals) {
        if (RankedNs(*other) <= bestNs * (1 + kNearlyBest)) fewest = std::min(fewest, other->threads);
    }
    return fewest;
}

// If all swept values do the same work, each engine gets one answer, in which each thread count uses its best value.
void FindFewestThreads(const CaseList& cases, std::span<const std::string> swept, std::vector<std::string>& findings) {
    if (AskForSameWork(cases)) swept = {};
    const auto setting = [&](const Case& measured) { return Setting(measured, swept); };
    std::vector<std::pair<std::string, uint32_t>> answers;
    for (const CaseList& rivals : GroupBy(cases, setting)) {
        const auto differs = [&](const Case* other) { return other->threads != rivals.front()->threads; };
        if (std::ranges::any_of(rivals, differs) && ShowNoise(rivals))
            answers.emplace_back(setting(*rivals.front()), FewestThreads(rivals));
    }
    const auto agrees = [&](const auto& answer) { return answer.second == answers.front().second; };
    if (answers.size() > 1 && std::ranges::all_of(answers, agrees)) answers = {{"every case", answers.front().second}};
    for (const auto& [what, threads] : answers) {
        findings.push_back(fmt::format("Fewest threads within 5% of the best for {}: {}.", what, threads));
    }
}

}  // namespace

std::vector<CaseList> GroupBy(const CaseList& cases, const std::function<std::string(const Case&)>& keyOf) {
    std::map<std::string, size_t> positions;
    std::vector<CaseList> groups;
    for (const Case* measured : cases) {
        const auto [entry, added] = positions.emplace(keyOf(*measured), groups.size());
        if (added) groups.emplace_back();
        groups[entry->second].push_back(measured);
    }
    return groups;
}

CaseList TimedOnSchedulers(CaseList cases) {
    std::erase_if(cases,
                  [](const Case* each) { return each->status != CaseStatus::Ok || each->engine == kSerialEngine; });
    return cases;
}

bool IsRankedByFrame(const Case& measured) {
    return measured.IsPaced() && measured.frameNs;
}

double RankedNs(const Case& measured) {
    return IsRankedByFrame(measured) ? measured.frameNs->p50 : measured.TimeNs().Median();
}

const Case& Fastest(const CaseList& cases) {
    return **std::ranges::min_element(cases, {}, [](const Case* measured) { return RankedNs(*measured); });
}

CaseList Winners(const CaseList& rivals) {
    const Case& best = Fastest(rivals);
    CaseList winners{&best};
    std::ranges::copy_if(rivals, std::back_inserter(winners),
                         [&](const Case* other) { return other != &best && IsTied(*other, best); });
    return winners;
}

bool ShowNoise(const CaseList& cases) {
    return std::ranges::all_of(cases, [](const Case* each) { return each->TimeNs().ProcessMedians().size() > 1; });
}

bool AskForSameWork(const CaseList& cases) {
    const WorkDone& first = cases.front()->work;
    return std::ranges::all_of(cases, [&](const Case* other) {
        // If the tasks are empty, their number is the measure of work.
        if (first.workNs == 0) return other->work.workNs == 0 && other->work.tasks == first.tasks;
        return std::abs(other->work.workNs - first.workNs) <= 0.001 * first.workNs;
    });
}

std::vector<CaseList> GroupByScenario(std::span<const Case> cases) {
    CaseList all;
    for (const Case& measured : cases) all.push_back(&measured);
    return GroupBy(all, [](const Case& measured) { return measured.scenario; });
}

std::vector<std::string> SweptParameters(const CaseList& cases) {
    std::vector<std::string> swept;
    for (const Parameter& parameter : cases.front()->parameters) {
        const auto differs = [&](const Case* other) { return std::ranges::count(other->parameters, parameter) == 0; };
        if (std::ranges::any_of(cases, differs)) swept.push_back(parameter.name);
    }
    return swept;
}

std::vector<std::string> Findings(const CaseList& cases) {
    CaseList timed = cases;
    std::erase_if(timed, [](const Case* measured) { return measured->status != CaseStatus::Ok; });
    if (timed.empty()) return {};
    const std::vector<std::string> swept = SweptParameters(timed);
    std::vector<std::string> findings;
    for (const std::string& name : swept) JudgeParameter(timed, swept, name, findings);
    FindFewestThreads(timed, swept, findings);
    return findings;
}

std::vector<std::string> NotesOnEmulation(std::span<const Case> cases) {
    std::map<std::string_view, std::set<std::string_view>> engines;
    for (const Case& measured : cases) {
        for (const std::string& how : measured.emulated) engines[how].insert(measured.engine);
    }
    std::vector<std::string> notes;
    notes.reserve(engines.size());
    for (const auto& [how, users] : engines)
        notes.push_back(fmt::format("Emulated on {}: {}.", fmt::join(users, ", "), how));
    return notes;
}

std::vector<std::string> Warnings(const Results& results) {
    std::vector<std::string> warnings = WarningsOnConditions(results);
    uint32_t mostThreads = 0;
    CaseList noisy;
    for (const Case& measured : results.cases) {
        mostThreads = std::max(mostThreads, measured.threads);
        if (Spread(measured.TimeNs().samples) > kNoisySpread) noisy.push_back(&measured);
    }
    if (results.machine.cpus > 0 && mostThreads > results.machine.cpus) {
        warnings.push_back(fmt::format("{} threads are more than the {} available, so they take turns", mostThreads,
                                       Counted(results.machine.cpus, "CPU")));
    }
    if (!noisy.empty()) {
        warnings.push_back(fmt::format(
            "a noisy run: the spread is over 10% in {} of {}, such as {}; close other programs, or raise --processes",
            noisy.size(), Counted(results.cases.size(), "case"), noisy.front()->Label()));
    }
    return warnings;
}

}  // namespace chika::bench
