#include "report/markdown.hpp"

#include <fmt/format.h>

#include "report/escape.hpp"
#include "report/table.hpp"
#include "report/trends.hpp"
#include "report/verdicts.hpp"

namespace chika::bench {
namespace {

std::string MarkdownTable(const TextTable& table) {
    const std::vector<TextTable::Column> columns = table.Columns();
    if (columns.empty()) return "";
    std::string text = "\n";
    for (size_t row = 0; row < columns.front().cells.size(); ++row) {
        for (const auto& column : columns) text += fmt::format("| {} ", EscapeMarkdown(column.cells[row]));
        text += "|\n";
        if (row > 0) continue;
        for (const auto& column : columns) text += column.align == TextTable::Align::Left ? "| --- " : "| --: ";
        text += "|\n";
    }
    return text;
}

// Each note is wrapped in a <span>, so that users' text cannot start a Markdown block such as a heading.
std::string MarkdownNotes(const std::vector<std::string>& notes) {
    std::string text = notes.empty() ? "" : "\n";
    for (const std::string& note : notes) text += fmt::format("- <span>{}</span>\n", EscapeMarkdown(note));
    return text;
}

std::string MarkdownWarnings(const std::vector<std::string>& warnings) {
    std::string text;
    for (const std::string& warning : warnings) text += fmt::format("\n> **Warning:** {}\n", EscapeMarkdown(warning));
    return text;
}

}  // namespace

std::string RenderMarkdown(const Results& results, const std::vector<std::string>& warnings) {
    std::string text = fmt::format("## Benchmark results\n\nMeasured on {}, with {}.\n",
                                   EscapeMarkdown(Describe(results.machine)), EscapeMarkdown(Describe(results.build)));
    text += MarkdownWarnings(warnings);
    for (const CaseList& cases : GroupByScenario(results.cases)) {
        const Section section = Tabulate(cases);
        text += fmt::format("\n### {}\n\n<span>{}</span>\n{}{}{}", EscapeMarkdown(section.title),
                            EscapeMarkdown(section.conclusion), MarkdownTable(section.table),
                            section.details ? MarkdownTable(*section.details) : "", MarkdownNotes(section.notes));
    }
    const std::vector<std::string> emulation = NotesOnEmulation(results.cases);
    return emulation.empty() ? text : text + "\n### Emulated features\n" + MarkdownNotes(emulation);
}

std::string RenderMarkdown(const std::vector<Section>& sections, const std::vector<std::string>& warnings) {
    std::string text = MarkdownWarnings(warnings);
    for (const Section& section : sections) {
        text += fmt::format("\n**{}**\n{}{}", EscapeMarkdown(section.title), MarkdownTable(section.table),
                            MarkdownNotes(section.notes));
    }
    return text;
}

std::string RenderMarkdown(const Trend& trend) {
    return "## Trends\n" + RenderMarkdown(std::vector{Tabulate(trend)}, trend.warnings);
}

std::string RenderMarkdown(const Comparison& comparison) {
    const Section section = Tabulate(comparison);
    return fmt::format("## Performance check: {}\n\n{}\n{}{}{}", Headline(comparison), EscapeMarkdown(section.title),
                       MarkdownWarnings(comparison.warnings), MarkdownTable(section.table),
                       MarkdownNotes(section.notes));
}

}  // namespace chika::bench
