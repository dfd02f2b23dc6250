#include "report/trends.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "support/duration.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

bool IsLongEnough(const CaseHistory& history) {
    return history.runs.size() >= 2 * kFewestRunsAtALevel;
}

std::string SlowerOrFaster(double change) {
    return fmt::format("{:.1f}% {}", 100 * std::abs(change), change > 0 ? "slower" : "faster");
}

// "nightly-12 (commit 1a2b3c4d5e6f, 2026-01-31)"
std::string FullName(const TrendRun& run) {
    std::vector<std::string> details;
    if (!run.origin.commit.empty()) details.push_back("commit " + run.origin.commit.substr(0, 12));
    if (!run.origin.date.empty()) details.push_back(run.origin.date.substr(0, 10));
    return details.empty() ? run.ShortName() : fmt::format("{} ({})", run.ShortName(), fmt::join(details, ", "));
}

std::string NoteOnStep(const Trend& trend, const CaseHistory& history, const StepsAndDrift::Step& step) {
    const size_t first = step.first;
    const TrendRun& before = trend.runs[history.runs[first - 1]];
    const TrendRun& after = trend.runs[history.runs[first]];
    std::string note = fmt::format("{}: a step began at {}: {}, from {} to {}.", history.name, FullName(after),
                                   SlowerOrFaster(step.change), FormatDuration(history.found.fittedNs[first - 1]),
                                   FormatDuration(history.found.fittedNs[first]));
    if (before.machine != after.machine) note += " The machine changed there.";
    if (before.build != after.build) note += fmt::format(" The build changed there, to {}.", after.build);
    return note;
}

void AddNotesOnWorkload(const Trend& trend, const CaseHistory& history, std::vector<std::string>& notes) {
    for (size_t i = 1; i < history.runs.size(); ++i) {
        const std::string& before = history.workloads[i - 1];
        const std::string& after = history.workloads[i];
        if (before == after || before.empty() || after.empty()) continue;
        notes.push_back(fmt::format("{}: the workload changed at {}, from {} to {}.", history.name,
                                    FullName(trend.runs[history.runs[i]]), before, after));
    }
}

}  // namespace

std::string Headline(const CaseHistory& history) {
    std::vector<std::string> parts;
    parts.reserve(history.found.steps.size() + 1);
    for (const auto& step : history.found.steps) parts.push_back(fmt::format("step {:+.1f}%", 100 * step.change));
    if (history.found.drift) parts.push_back(fmt::format("drift {:+.1f}%", 100 * *history.found.drift));
    if (!parts.empty()) return fmt::format("{}", fmt::join(parts, ", "));
    if (!IsLongEnough(history)) return "too few runs";
    return history.isTooNoisy ? "too noisy to tell" : "nothing";
}

Section Tabulate(const Trend& trend) {
    Section section{
        fmt::format("{} over {}", Counted(trend.cases.size(), "case"), Counted(trend.runs.size(), "run")), {}, {}};
    section.table.AddColumn("case", TextTable::Align::Left);
    for (const char* heading : {"runs", "first", "last", "noise"}) section.table.AddColumn(heading);
    section.table.AddColumn("found", TextTable::Align::Left);
    for (const CaseHistory& history : trend.cases) {
        section.table.AddRow({history.name, FormatCount(history.runs.size()), FormatDuration(history.timesNs.front()),
                              FormatDuration(history.timesNs.back()),
                              IsLongEnough(history) ? fmt::format("{:.1f}%", 100 * history.found.noise) : "",
                              Headline(history)});
        for (const auto& step : history.found.steps) section.notes.push_back(NoteOnStep(trend, history, step));
        AddNotesOnWorkload(trend, history, section.notes);
        if (history.isTooNoisy && IsLongEnough(history)) {
            section.notes.push_back(fmt::format("{}: a step under {:.1f}% would be lost in the noise.", history.name,
                                                100 * history.found.leastVisibleStep));
        }
        if (!history.found.drift) continue;
        section.notes.push_back(fmt::format("{}: a slow drift, {} over {}.", history.name,
                                            SlowerOrFaster(*history.found.drift), Counted(history.runs.size(), "run")));
    }
    return section;
}

}  // namespace chika::bench
