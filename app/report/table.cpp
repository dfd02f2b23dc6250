#include "report/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "report/conclusion.hpp"
#include "report/findings.hpp"
#include "report/text_table.hpp"
#include "report/views.hpp"
#include "results/summary.hpp"
#include "support/duration.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

double Counter(const Case& measured, std::string_view name) {
    const auto found = std::ranges::find(measured.statistics, name, &Statistics::value_type::first);
    return found == measured.statistics.end() ? 0 : found->second;
}

std::string CountIfAny(double count) {
    return count >= 1 && count < 1e18 ? FormatCount(count) : "";
}
std::string DurationIf(std::optional<double> time) {
    return time ? FormatDuration(*time) : "";
}

std::string SpreadCell(const Case& c) {
    return c.TimeNs().samples.size() > 1 ? fmt::format("{:.1f}%", 100 * Spread(c.TimeNs().samples)) : "";
}

// "60 in 5": that many samples, from that many processes.
std::string SamplesCell(const Case& c) {
    return fmt::format("{} in {}", FormatCount(c.TimeNs().samples.size()), c.TimeNs().ProcessMedians().size());
}

template <auto kTimes, auto kPoint>
std::string PercentileCell(const Case& c) {
    return c.*kTimes ? FormatDuration(*(c.*kTimes).*kPoint) : "";
}

struct Column {
    std::string_view heading;
    std::string (*cell)(const Case&);
    bool isBriefWithFrames = true;  // whether a brief table keeps this column when it also shows frame times
};

constexpr Column kTimeColumns[] = {
    {"frame p50", PercentileCell<&Case::frameNs, &Percentiles::p50>},
    {"frame p99", PercentileCell<&Case::frameNs, &Percentiles::p99>},
    {"frame worst", PercentileCell<&Case::frameNs, &Percentiles::max>},
    {"tasks", [](const Case& c) { return FormatCount(c.work.tasks); }, false},
    {"median", [](const Case& c) { return FormatDuration(c.TimeNs().Median()); }},
    {"spread", SpreadCell},
    {"samples", SamplesCell},
    {"speedup", [](const Case& c) { return c.Speedup() ? fmt::format("{:.2f}x", *c.Speedup()) : ""; }},
    {"efficiency", [](const Case& c) { return c.Efficiency() ? fmt::format("{:.0f}%", 100 * *c.Efficiency()) : ""; },
     false},
    {"overhead/task", [](const Case& c) { return DurationIf(c.OverheadPerTaskNs()); }, false},
    {"CPU", [](const Case& c) { return c.cpuNs.samples.empty() ? "" : FormatDuration(c.cpuNs.Median()); }},
};

constexpr Column kDetailColumns[] = {
    {"wait p50", PercentileCell<&Case::queueWaitNs, &Percentiles::p50>},
    {"wait p99", PercentileCell<&Case::queueWaitNs, &Percentiles::p99>},
    {"wait worst", PercentileCell<&Case::queueWaitNs, &Percentiles::max>},
    {"jobs", [](const Case& c) { return CountIfAny(Counter(c, "submittedJobs")); }},
    {"steals", [](const Case& c) { return CountIfAny(Counter(c, "successfulSteals")); }},
    {"failed", [](const Case& c) { return CountIfAny(Counter(c, "failedJobs")); }},
    {"cancelled", [](const Case& c) { return CountIfAny(Counter(c, "cancelledJobs")); }},
};

std::string Title(const Case& first, std::span<const std::string> swept) {
    Parameters fixed = first.parameters;
    std::erase_if(fixed, [&](const Parameter& parameter) { return std::ranges::count(swept, parameter.name) > 0; });
    return fixed.empty() ? first.scenario : fmt::format("{} ({})", first.scenario, Describe(fixed));
}

std::vector<std::string> SweptValues(const Case& measured, std::span<const std::string> swept) {
    std::vector<std::string> cells;
    for (const std::string& name : swept) {
        const auto parameter = std::ranges::find(measured.parameters, name, &Parameter::name);
        cells.push_back(parameter == measured.parameters.end() ? "" : parameter->Text());
    }
    return cells;
}

TextTable TableOf(std::span<const std::string> swept, std::span<const Column> columns) {
    TextTable table;
    for (const std::string& name : swept) table.AddColumn(name);
    table.AddColumn("engine", TextTable::Align::Left);
    table.AddColumn("threads");
    for (const Column& column : columns) table.AddColumn(column.heading);
    return table;
}

std::vector<std::string> Row(const Case& measured, std::span<const std::string> swept,
                             std::span<const Column> columns) {
    std::vector<std::string> cells = SweptValues(measured, swept);
    cells.push_back(measured.engine);
    cells.push_back(std::to_string(measured.threads));
    const char* outcome = measured.status == CaseStatus::Failed ? "FAILED" : "skipped";
    for (const Column& column : columns) {
        cells.push_back(measured.status == CaseStatus::Ok ? column.cell(measured)
                        : column.heading == "median"      ? outcome
                                                          : "");
    }
    return cells;
}

// A column for each number of threads on which any case was simulated. It has the time that cases are ranked by.
class SimulatedColumns {
public:
    SimulatedColumns(const CaseList& cases, TextTable& table) {
        for (const Case* measured : cases) {
            for (const SimulatedTime& time : measured->simulated) m_threadCounts.insert(time.threads);
        }
        const char* figure = IsRankedByFrame(*cases.front()) ? "frame " : "";
        for (const uint32_t threads : m_threadCounts)
            table.AddColumn(fmt::format("simulated {}on {}", figure, threads));
    }

    // `row` holds the cases of one table row. At most one of them has simulated times.
    void AddCells(const CaseList& row, std::vector<std::string>& cells) const {
        for (const uint32_t threads : m_threadCounts) {
            std::string& cell = cells.emplace_back();
            for (const Case* measured : row) {
                const auto time = std::ranges::find(measured->simulated, threads, &SimulatedTime::threads);
                if (time == measured->simulated.end()) continue;
                cell = FormatDuration(IsRankedByFrame(*measured) ? time->frameNs : time->timeNs);
            }
        }
    }

private:
    std::set<uint32_t> m_threadCounts;
};

struct Standing {
    std::string ratioToBest;  // among the engines at the same parameters and threads, if there are several
    bool wins = false;
};

std::map<const Case*, Standing> StandingsOf(const CaseList& cases) {
    std::map<const Case*, Standing> standings;
    const CaseList timed = TimedOnSchedulers(cases);
    for (const CaseList& rivals : GroupRivalEngines(timed)) {
        const double bestNs = RankedNs(Fastest(rivals));
        if (rivals.size() < 2 || bestNs <= 0) continue;
        for (const Case* each : rivals) standings[each].ratioToBest = fmt::format("{:.2f}", RankedNs(*each) / bestNs);
        for (const Case* winner : Winners(rivals)) standings[winner].wins = true;
    }
    // With only one engine, its settings are ranked against each other instead.
    if (standings.empty() && timed.size() > 1 && AskForSameWork(timed)) {
        for (const Case* winner : Winners(timed)) standings[winner].wins = true;
    }
    return standings;
}

TextTable RowForEachCase(const CaseList& cases, std::span<const std::string> swept, bool isBriefWithFrames) {
    std::vector<Column> columns;
    std::ranges::copy_if(kTimeColumns, std::back_inserter(columns),
                         [&](const Column& column) { return column.isBriefWithFrames || !isBriefWithFrames; });
    TextTable table = TableOf(swept, columns);
    table.AddColumn("/ best");
    const SimulatedColumns simulated(cases, table);
    std::map<const Case*, Standing> standings = StandingsOf(cases);
    for (const Case* measured : cases) {
        std::vector<std::string> cells = Row(*measured, swept, columns);
        cells.push_back(standings[measured].ratioToBest);
        simulated.AddCells({measured}, cells);
        table.AddRow(std::move(cells));
        if (!standings[measured].wins) continue;
        const std::string_view ranked = IsRankedByFrame(*measured) ? "frame p50" : "median";
        table.MarkWinner(swept.size());
        table.MarkWinner(swept.size() + 2 + (std::ranges::find(columns, ranked, &Column::heading) - columns.begin()));
    }
    return table;
}

// The median times, with a row for each combination of parameters and threads.
TextTable ColumnForEachEngine(const CaseList& cases, const std::vector<CaseList>& rows,
                              std::span<const std::string> swept) {
    const std::vector<CaseList> engines = GroupBy(cases, [](const Case& measured) { return measured.engine; });
    TextTable table;
    for (const std::string& name : swept) table.AddColumn(name);
    table.AddColumn("threads");
    for (const CaseList& ofEngine : engines) table.AddColumn(ofEngine.front()->engine);
    const SimulatedColumns simulated(cases, table);
    std::map<const Case*, Standing> standings = StandingsOf(cases);
    std::map<std::pair<std::string, std::string_view>, CaseList> byPointAndEngine;
    for (const Case* each : cases) byPointAndEngine[{Describe(each->parameters), each->engine}].push_back(each);

    for (const CaseList& row : rows) {
        const Case& first = *row.front();
        std::vector<std::string> cells = SweptValues(first, swept);
        cells.push_back(std::to_string(first.threads));
        std::vector<size_t> winners;
        for (const CaseList& ofEngine : engines) {
            std::string& cell = cells.emplace_back();
            for (const Case* each : byPointAndEngine[{Describe(first.parameters), ofEngine.front()->engine}]) {
                if (each->status == CaseStatus::Skipped) continue;
                if (each->threads != first.threads && each->engine != kSerialEngine) continue;
                if (standings[each].wins) winners.push_back(cells.size() - 1);
                cell = each->status == CaseStatus::Failed
                           ? "FAILED"
                           : (standings[each].wins ? "*" : "") + FormatDuration(RankedNs(*each));
            }
        }
        simulated.AddCells(row, cells);
        table.AddRow(std::move(cells));
        for (const size_t column : winners) table.MarkWinner(column);
    }
    return table;
}

bool HasDetails(const Case* measured) {
    return measured->queueWaitNs || !measured->statistics.empty();
}

void AddNotesOnCases(const CaseList& cases, std::vector<std::string>& notes) {
    if (std::ranges::any_of(cases, &Case::IsPaced)) {
        notes.emplace_back("The median and the speedup are of all frames together, without the pauses between them.");
    }
    std::set<std::string> reasonsToSkip;
    for (const Case* measured : cases) {
        if (measured->status == CaseStatus::Failed) notes.push_back(measured->Label() + ": " + measured->message);
        if (measured->status == CaseStatus::Skipped) {
            reasonsToSkip.insert(fmt::format("Skipped on {}: {}.", measured->engine, measured->message));
        }
        for (const std::string& unmet : measured->unmet) notes.push_back(measured->Label() + ": FAILED: " + unmet);
    }
    notes.insert(notes.end(), reasonsToSkip.begin(), reasonsToSkip.end());
}

}  // namespace

Section Tabulate(const CaseList& cases, Detail detail) {
    const std::vector<std::string> swept = SweptParameters(cases);
    Section section{Title(*cases.front(), swept), {}, Findings(cases), {}, Conclusion(cases)};
    const bool hasFrames = std::ranges::any_of(cases, [](const Case* each) { return each->frameNs.has_value(); });
    CaseList onSchedulers = cases;
    std::erase_if(onSchedulers, [](const Case* each) { return each->engine == kSerialEngine; });
    const std::vector<CaseList> rows = GroupRivalEngines(onSchedulers);

    // Several engines at several settings would need too many rows.
    if (detail == Detail::Brief && !hasFrames && rows.size() > 1 && rows.front().size() > 1) {
        section.table = ColumnForEachEngine(cases, rows, swept);
        section.notes.insert(section.notes.begin(),
                             "Median times. * marks the fastest engine of a row, and any that is tied with it.");
    } else {
        section.table = RowForEachCase(cases, swept, detail == Detail::Brief && hasFrames);
    }
    if (detail == Detail::Full && std::ranges::any_of(cases, HasDetails)) {
        section.details = TableOf(swept, kDetailColumns);
        for (const Case* measured : cases) section.details->AddRow(Row(*measured, swept, kDetailColumns));
    }
    AddNotesOnCases(cases, section.notes);
    return section;
}

std::string RenderTable(const Results& results, Detail detail, Colour colour) {
    std::vector<Section> sections;
    for (const CaseList& cases : GroupByScenario(results.cases)) sections.push_back(Tabulate(cases, detail));
    if (sections.empty()) return "";
    std::string answer = sections.size() > 1 ? OverallRatios(results) : "";
    if (answer.empty()) answer = std::exchange(sections.back().conclusion, "");

    std::string text = RenderTable(sections, colour);
    const std::vector<std::string> emulation = NotesOnEmulation(results.cases);
    if (!emulation.empty()) text += '\n';
    for (const std::string& note : emulation) text += Printable(note) + '\n';
    return text + '\n' + RenderBoldLine(answer, colour);
}

}  // namespace chika::bench
