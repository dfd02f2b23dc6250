#include "report/html/page.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/escape.hpp"
#include "report/html/charts.hpp"
#include "report/html/drawing.hpp"
#include "report/html/style.hpp"
#include "report/table.hpp"
#include "report/trends.hpp"
#include "report/verdicts.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

constexpr std::string_view kPage = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>ChikaJobs results</title>
<style>{style}</style>
</head>
<body>
<header>
<h1>ChikaJobs results</h1>
<p>{scope} on {machine}<br>{build}</p>
{warnings}</header>
<nav>{links}</nav>
<main>
{sections}</main>
<footer>{footer}</footer>
</body>
</html>
)";

bool WentWrong(const Case* measured) {
    return measured->status == CaseStatus::Failed || !measured->unmet.empty();
}

// `cases` holds the case of each row, so that failed rows can be highlighted. It may be empty.
std::string HtmlTable(const TextTable& table, const CaseList& cases = {}) {
    const std::vector<TextTable::Column> columns = table.Columns();
    std::string html = "<div class=\"table\"><table>\n";
    for (size_t row = 0; row < columns.front().cells.size(); ++row) {
        html += row > 0 && !cases.empty() && WentWrong(cases[row - 1]) ? "<tr class=\"bad\">" : "<tr>";
        for (const auto& column : columns) {
            const std::string text = EscapeMarkup(column.cells[row]);
            html += fmt::format("<{0}{1}>{2}</{0}>", row == 0 ? "th" : "td",
                                column.align == TextTable::Align::Left ? " class=\"left\"" : "",
                                column.winners.contains(row) ? "<mark class=\"winner\">" + text + "</mark>" : text);
        }
        html += "</tr>\n";
    }
    return html + "</table></div>\n";
}

std::string HtmlList(std::string_view kind, const std::vector<std::string>& items) {
    if (items.empty()) return "";
    std::string html = fmt::format("<ul class=\"{}\">\n", kind);
    for (const std::string& item : items) html += fmt::format("<li>{}</li>\n", EscapeMarkup(item));
    return html + "</ul>\n";
}

LineChart ChartOf(const Trend& trend, const CaseHistory& history) {
    Curve measured{"measured", 0, {}};
    Curve fitted{"steps and drift", 1, {}, false};
    for (size_t i = 0; i < history.runs.size(); ++i) {
        const auto dotAt = [&](double time) {
            return Dot{static_cast<double>(history.runs[i]), trend.runs[history.runs[i]].ShortName(), time, time, time};
        };
        measured.dots.push_back(dotAt(history.timesNs[i]));
        fitted.dots.push_back(dotAt(history.found.fittedNs[i]));
    }
    return {.title = history.name,
            .subtitle = Headline(history),
            .xName = "run",
            .curves = {measured, fitted},
            .isHistory = true};
}

}  // namespace

std::string RenderHtml(const Results& results, const std::vector<std::string>& warnings) {
    std::string links;
    std::string sections;
    size_t scenarios = 0;
    for (const CaseList& cases : GroupByScenario(results.cases)) {
        const Section section = Tabulate(cases);
        links += fmt::format("<a href=\"#s{}\"{}>{}</a>\n", ++scenarios,
                             std::ranges::any_of(cases, WentWrong) ? " class=\"bad\"" : "",
                             EscapeMarkup(cases.front()->scenario));
        sections += fmt::format("<section id=\"s{}\">\n<h2>{}</h2>\n<p class=\"answer\">{}</p>\n{}{}{}{}</section>\n",
                                scenarios, EscapeMarkup(section.title), EscapeMarkup(section.conclusion),
                                HtmlList("notes", section.notes), HtmlTable(section.table, cases), ChartScenario(cases),
                                section.details ? HtmlTable(*section.details, cases) : "");
    }
    if (const std::vector<std::string> emulation = NotesOnEmulation(results.cases); !emulation.empty()) {
        sections += fmt::format("<section>\n<h2>Emulated features</h2>\n{}</section>\n", HtmlList("notes", emulation));
    }
    return fmt::format(
        kPage, fmt::arg("style", kPageStyle),
        fmt::arg("scope", Counted(results.cases.size(), "case") + " of " + Counted(scenarios, "scenario")),
        fmt::arg("machine", EscapeMarkup(Describe(results.machine))),
        fmt::arg("build", EscapeMarkup(Describe(results.build))), fmt::arg("warnings", HtmlList("warnings", warnings)),
        fmt::arg("links", links), fmt::arg("sections", sections),
        fmt::arg("footer",
                 "Times are medians for one repetition, and whiskers join the quartiles. Spread is half the distance "
                 "between the quartiles. Speedup is against a measured serial run. Green marks the "
                 "winner, and any case that is tied with it."));
}

std::string RenderHtml(const Comparison& comparison) {
    const Section section = Tabulate(comparison);
    const std::string body =
        fmt::format("<section>\n<h2{}>{}</h2>\n{}{}</section>\n",
                    comparison.Overall() == Outcome::Passed ? "" : " class=\"bad\"", EscapeMarkup(Headline(comparison)),
                    HtmlList("notes", section.notes), comparison.findings.empty() ? "" : HtmlTable(section.table));
    return fmt::format(
        kPage, fmt::arg("style", kPageStyle), fmt::arg("scope", "Verdicts"),
        fmt::arg("machine", Counted(comparison.findings.size(), "case")),
        fmt::arg("build", EscapeMarkup(section.title)), fmt::arg("warnings", HtmlList("warnings", comparison.warnings)),
        fmt::arg("links", ""), fmt::arg("sections", body),
        fmt::arg("footer",
                 "Times are medians over the processes. What a change adds is simulated from one trace of each side."));
}

std::string RenderHtml(const Trend& trend) {
    const Section section = Tabulate(trend);
    std::string charts;
    for (const CaseHistory& history : trend.cases) charts += DrawLines(ChartOf(trend, history));
    const std::string body =
        fmt::format("<section>\n<h2>{}</h2>\n{}{}<div class=\"charts\">\n{}</div></section>\n",
                    EscapeMarkup(section.title), HtmlList("notes", section.notes), HtmlTable(section.table), charts);
    return fmt::format(
        kPage, fmt::arg("style", kPageStyle), fmt::arg("scope", Counted(trend.runs.size(), "run") + ", the last"),
        fmt::arg("machine", EscapeMarkup(trend.runs.back().machine)),
        fmt::arg("build", EscapeMarkup(trend.runs.back().build)),
        fmt::arg("warnings", HtmlList("warnings", trend.warnings)), fmt::arg("links", ""), fmt::arg("sections", body),
        fmt::arg("footer", "A dot is the median of a run's processes. The axes do not start at zero."));
}

}  // namespace chika::bench
