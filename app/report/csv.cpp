#include "report/csv.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "report/escape.hpp"
#include "results/summary.hpp"

namespace chika::bench {
namespace {

// Pairs of a column heading and a value.
using CsvRow = std::vector<std::pair<std::string, std::string>>;

std::string CsvNumber(std::optional<double> number) {
    return number ? fmt::format("{:.15g}", *number) : "";
}

CsvRow FixedFields(const Case& measured) {
    const auto median = [](const Series& series) { return series.samples.empty() ? "" : CsvNumber(series.Median()); };
    const auto point = [](const auto& times, double Percentiles::* time) {
        return times ? CsvNumber(*times.*time) : "";
    };
    const auto ifTimed = [&](double number) { return measured.status == CaseStatus::Ok ? CsvNumber(number) : ""; };
    return {{"scenario", measured.scenario},
            {"engine", measured.engine},
            {"threads", CsvNumber(measured.threads)},
            {"status", std::string(kStatusWords[static_cast<size_t>(measured.status)])},
            {"tasks", ifTimed(static_cast<double>(measured.work.tasks))},
            {"wallNs", median(measured.wallNs)},
            {"busyNs", median(measured.busyNs)},
            {"cpuNs", median(measured.cpuNs)},
            {"spread", ifTimed(Spread(measured.TimeNs().samples))},
            {"speedup", CsvNumber(measured.Speedup())},
            {"efficiency", CsvNumber(measured.Efficiency())},
            {"overheadPerTaskNs", CsvNumber(measured.OverheadPerTaskNs())},
            {"frameP50Ns", point(measured.frameNs, &Percentiles::p50)},
            {"frameP99Ns", point(measured.frameNs, &Percentiles::p99)},
            {"frameMaxNs", point(measured.frameNs, &Percentiles::max)},
            {"queueWaitP50Ns", point(measured.queueWaitNs, &Percentiles::p50)},
            {"queueWaitP99Ns", point(measured.queueWaitNs, &Percentiles::p99)},
            {"queueWaitMaxNs", point(measured.queueWaitNs, &Percentiles::max)},
            {"message", fmt::format("{}{}", measured.message, fmt::join(measured.unmet, "; "))}};
}

// The prefixes keep a parameter named "threads" apart from our own column.
CsvRow AllFields(const Case& measured) {
    CsvRow row = FixedFields(measured);
    for (const Parameter& value : measured.parameters) row.emplace_back("parameters." + value.name, value.Text());
    for (const auto& [name, count] : measured.statistics) row.emplace_back("statistics." + name, CsvNumber(count));
    for (const SimulatedTime& time : measured.simulated) {
        row.emplace_back(fmt::format("simulated.{}.timeNs", time.threads), CsvNumber(time.timeNs));
        if (time.frameNs > 0)
            row.emplace_back(fmt::format("simulated.{}.frameNs", time.threads), CsvNumber(time.frameNs));
    }
    return row;
}

std::string CsvLine(std::vector<std::string> fields) {
    for (std::string& field : fields) field = EscapeCsv(field);
    return fmt::format("{}\n", fmt::join(fields, ","));
}

}  // namespace

std::string RenderCsv(const Results& results) {
    std::vector<std::string> headings;
    std::map<std::string, size_t> columns;
    const auto addHeadings = [&](const CsvRow& row) {
        for (const auto& field : row) {
            if (columns.emplace(field.first, 0).second) headings.push_back(field.first);
        }
    };
    addHeadings(FixedFields({}));
    for (const Case& measured : results.cases) addHeadings(AllFields(measured));
    std::stable_partition(headings.begin() + 1, headings.end(),
                          [](const std::string& heading) { return heading.starts_with("parameters."); });
    for (size_t i = 0; i < headings.size(); ++i) columns[headings[i]] = i;

    std::string text = CsvLine(headings);
    for (const Case& measured : results.cases) {
        std::vector<std::string> fields(headings.size());
        for (auto& [heading, field] : AllFields(measured)) fields[columns[heading]] = std::move(field);
        text += CsvLine(std::move(fields));
    }
    return text;
}

std::string RenderCsv(const Trend& trend) {
    std::string text = CsvLine({"case", "file", "label", "commit", "date", "timeNs", "fittedNs"});
    for (const CaseHistory& history : trend.cases) {
        for (size_t i = 0; i < history.runs.size(); ++i) {
            const TrendRun& run = trend.runs[history.runs[i]];
            text += CsvLine({history.name, run.file, run.origin.label, run.origin.commit, run.origin.date,
                             CsvNumber(history.timesNs[i]), CsvNumber(history.found.fittedNs[i])});
        }
    }
    return text;
}

}  // namespace chika::bench
