#include "report/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "report/findings.hpp"
#include "report/text_table.hpp"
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
};

constexpr Column kTimeColumns[] = {
    {"tasks", [](const Case& c) { return FormatCount(c.work.tasks); }},
    {"median", [](const Case& c) { return FormatDuration(c.TimeNs().Median()); }},
    {"spread", SpreadCell},
    {"samples", SamplesCell},
    {"speedup", [](const Case& c) { return c.Speedup() ? fmt::format("{:.2f}x", *c.Speedup()) : ""; }},
    {"efficiency", [](const Case& c) { return c.Efficiency() ? fmt::format("{:.0f}%", 100 * *c.Efficiency()) : ""; }},
    {"overhead/task", [](const Case& c) { return DurationIf(c.OverheadPerTaskNs()); }},
    {"CPU", [](const Case& c) { return c.cpuNs.samples.empty() ? "" : FormatDuration(c.cpuNs.Median()); }},
};

constexpr Column kDetailColumns[] = {
    {"frame p50", PercentileCell<&Case::frameNs, &Percentiles::p50>},
    {"frame p99", PercentileCell<&Case::frameNs, &Percentiles::p99>},
    {"frame worst", PercentileCell<&Case::frameNs, &Percentiles::max>},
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
    std::vector<std::string> cells;
    for (const std::string& name : swept) {
        const auto parameter = std::ranges::find(measured.parameters, name, &Parameter::name);
        cells.push_back(parameter == measured.parameters.end() ? "" : parameter->Text());
    }
    cells.push_back(measured.engine);
    cells.push_back(std::to_string(measured.threads));
    for (const Column& column : columns)
        cells.push_back(measured.status == CaseStatus::Ok ? column.cell(measured) : "");
    return cells;
}

// Each time over that of the fastest engine at the same parameters and threads, where there are several.
std::map<const Case*, std::string> RatiosToBest(CaseList cases) {
    std::erase_if(cases, [](const Case* c) { return c->status != CaseStatus::Ok || c->engine == "serial"; });
    const auto setting = [](const Case& c) { return fmt::format("{} {}", Describe(c.parameters), c.threads); };
    std::map<const Case*, std::string> ratios;
    for (const CaseList& rivals : GroupBy(cases, setting)) {
        const double bestNs = Fastest(rivals).TimeNs().Median();
        if (rivals.size() < 2 || bestNs <= 0) continue;
        for (const Case* c : rivals) ratios[c] = fmt::format("{:.2f}", c->TimeNs().Median() / bestNs);
    }
    return ratios;
}

bool HasDetails(const Case* measured) {
    return measured->frameNs || measured->queueWaitNs || !measured->statistics.empty();
}

}  // namespace

Section Tabulate(const CaseList& cases) {
    const std::vector<std::string> swept = SweptParameters(cases);
    Section section{Title(*cases.front(), swept), TableOf(swept, kTimeColumns), Findings(cases)};
    section.table.AddColumn("/ best");
    if (std::ranges::any_of(cases, HasDetails)) section.details = TableOf(swept, kDetailColumns);
    std::map<const Case*, std::string> ratios = RatiosToBest(cases);

    std::vector<std::string>& notes = section.notes;
    if (std::ranges::any_of(cases, &Case::IsPaced)) {
        notes.emplace_back(
            "The median and the speedup leave out the pauses between frames, and any background work in them.");
    }
    for (const Case* measured : cases) {
        std::vector<std::string> cells = Row(*measured, swept, kTimeColumns);
        const size_t medianColumn = swept.size() + 3;
        if (measured->status != CaseStatus::Ok)
            cells[medianColumn] = measured->status == CaseStatus::Failed ? "FAILED" : "skipped";
        cells.push_back(ratios[measured]);
        section.table.AddRow(std::move(cells));
        if (section.details) section.details->AddRow(Row(*measured, swept, kDetailColumns));
        if (measured->status != CaseStatus::Ok) notes.push_back(measured->Label() + ": " + measured->message);
        for (const std::string& unmet : measured->unmet) notes.push_back(measured->Label() + ": FAILED: " + unmet);
    }
    for (std::string& note : NotesOnEmulation(cases)) notes.push_back(std::move(note));
    return section;
}

std::string RenderTable(const Results& results) {
    std::vector<Section> sections;
    for (const CaseList& cases : GroupByScenario(results.cases)) sections.push_back(Tabulate(cases));
    return RenderTable(sections);
}

}  // namespace chika::bench
