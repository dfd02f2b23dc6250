#include "report/table.hpp"

#include <fmt/format.h>

#include <algorithm>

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

std::string QueueWaitCell(const Case& c) {
    const double started = Counter(c, "localPops") + Counter(c, "injectionPops") + Counter(c, "successfulSteals");
    return started > 0 ? FormatDuration(Counter(c, "queueWaitNanoseconds") / started) : "";
}

struct Column {
    std::string_view heading;
    std::string (*cell)(const Case&);
};

constexpr Column kColumns[] = {
    {"tasks", [](const Case& c) { return FormatCount(c.work.tasks); }},
    {"median", [](const Case& c) { return FormatDuration(c.TimeNs().Median()); }},
    {"spread", SpreadCell},
    {"speedup", [](const Case& c) { return c.Speedup() ? fmt::format("{:.2f}x", *c.Speedup()) : ""; }},
    {"efficiency", [](const Case& c) { return c.Efficiency() ? fmt::format("{:.0f}%", 100 * *c.Efficiency()) : ""; }},
    {"overhead/task", [](const Case& c) { return DurationIf(c.OverheadPerTaskNs()); }},
    {"CPU", [](const Case& c) { return c.cpuNs.samples.empty() ? "" : FormatDuration(c.cpuNs.Median()); }},
    {"frame p50", [](const Case& c) { return c.frameNs ? FormatDuration(c.frameNs->p50) : ""; }},
    {"frame p99", [](const Case& c) { return c.frameNs ? FormatDuration(c.frameNs->p99) : ""; }},
    {"jobs", [](const Case& c) { return CountIfAny(Counter(c, "submittedJobs")); }},
    {"steals", [](const Case& c) { return CountIfAny(Counter(c, "successfulSteals")); }},
    {"failed", [](const Case& c) { return CountIfAny(Counter(c, "failedJobs")); }},
    {"cancelled", [](const Case& c) { return CountIfAny(Counter(c, "cancelledJobs")); }},
    {"queue wait", QueueWaitCell},
};

std::string Title(const Case& first, std::span<const std::string> swept) {
    Parameters fixed = first.parameters;
    std::erase_if(fixed, [&](const Parameter& parameter) { return std::ranges::count(swept, parameter.name) > 0; });
    return fixed.empty() ? first.scenario : fmt::format("{} ({})", first.scenario, Describe(fixed));
}

std::vector<std::string> Row(const Case& measured, std::span<const std::string> swept) {
    std::vector<std::string> cells;
    for (const std::string& name : swept) {
        const auto parameter = std::ranges::find(measured.parameters, name, &Parameter::name);
        cells.push_back(parameter == measured.parameters.end() ? "" : parameter->Text());
    }
    cells.push_back(measured.engine);
    cells.push_back(std::to_string(measured.threads));
    if (measured.status == CaseStatus::Ok) {
        for (const Column& column : kColumns) cells.push_back(column.cell(measured));
    } else {
        cells.emplace_back();
        cells.emplace_back(measured.status == CaseStatus::Failed ? "FAILED" : "skipped");
    }
    return cells;
}

}  // namespace

Section Tabulate(const CaseList& cases) {
    const std::vector<std::string> swept = SweptParameters(cases);
    TextTable table;
    for (const std::string& name : swept) table.AddColumn(name);
    table.AddColumn("engine", TextTable::Align::Left);
    table.AddColumn("threads");
    for (const Column& column : kColumns) table.AddColumn(std::string(column.heading));

    std::vector<std::string> notes = Findings(cases);
    if (std::ranges::any_of(cases, &Case::IsPaced)) {
        notes.emplace_back(
            "The median and the speedup leave out the pauses between frames, and any background work in them.");
    }
    for (const Case* measured : cases) {
        table.AddRow(Row(*measured, swept));
        if (measured->status != CaseStatus::Ok) notes.push_back(measured->Label() + ": " + measured->message);
        for (const std::string& unmet : measured->unmet) notes.push_back(measured->Label() + ": FAILED: " + unmet);
    }
    return {Title(*cases.front(), swept), std::move(table), std::move(notes)};
}

std::string RenderTable(const Results& results) {
    std::string text;
    for (const CaseList& cases : GroupByScenario(results.cases)) {
        text += (text.empty() ? "" : "\n") + Tabulate(cases).Render();
    }
    return text;
}

}  // namespace chika::bench
