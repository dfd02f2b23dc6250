#include "report/text_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"

namespace chika::bench {
namespace {

// Returns the width in terminal columns, taken from how fmt pads the text. East Asian characters count as two.
size_t DisplayWidth(const std::string& text) {
    const size_t room = 2 * text.size();
    return room - (fmt::formatted_size("{:{}}", text, room) - text.size());
}

constexpr std::string_view kBold = "1";
constexpr std::string_view kFaint = "2";
constexpr std::string_view kBoldGreen = "1;32";
constexpr std::string_view kBoldCyan = "1;36";

std::string Styled(const std::string& text, std::string_view style, Colour colour) {
    return colour == Colour::No || text.empty() ? text : fmt::format("\x1b[{}m{}\x1b[0m", style, text);
}

}  // namespace

std::string Highlighted(std::string_view report, Colour colour) {
    std::string text;
    for (bool isAnswer = true; !report.empty();) {
        const std::string line(report.substr(0, report.find('\n')));
        report.remove_prefix(std::min(line.size() + 1, report.size()));
        isAnswer = isAnswer && !line.empty();
        const bool isTitle = !line.starts_with(' ') && report.starts_with(' ');
        text += isAnswer || isTitle ? Styled(line, isAnswer ? kBold : kBoldCyan, colour) : line;
        text += '\n';
    }
    return text;
}

void TextTable::AddColumn(std::string_view heading, Align align) {
    m_columns.push_back({align, {Printable(heading)}});
}

void TextTable::AddRow(std::vector<std::string> cells) {
    cells.resize(m_columns.size());
    for (size_t i = 0; i < cells.size(); ++i) m_columns[i].cells.push_back(Printable(cells[i]));
    ++m_lines;
}

void TextTable::MarkWinner(size_t column) {
    m_columns.at(column).winners.insert(m_lines - 1);
}

std::vector<TextTable::Column> TextTable::Columns() const {
    std::vector<Column> columns = m_columns;
    std::erase_if(columns, [](const Column& column) {
        return std::all_of(column.cells.begin() + 1, column.cells.end(), [](const auto& cell) { return cell.empty(); });
    });
    return columns;
}

std::string TextTable::Render(Colour colour) const {
    std::vector<std::string> lines(m_lines);
    for (const auto& [align, cells, winners] : Columns()) {
        size_t width = 0;
        for (const std::string& cell : cells) width = std::max(width, DisplayWidth(cell));
        for (size_t row = 0; row < m_lines; ++row) {
            const std::string padding(width - DisplayWidth(cells[row]), ' ');
            const std::string cell = row == 0                ? Styled(cells[row], kFaint, colour)
                                     : winners.contains(row) ? Styled(cells[row], kBoldGreen, colour)
                                                             : cells[row];
            lines[row] +=
                align == Align::Left ? fmt::format("  {}{}", cell, padding) : fmt::format("  {}{}", padding, cell);
        }
    }
    std::string text;
    for (const std::string& line : lines) text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
    return text;
}

std::string Section::Render(Colour colour) const {
    std::string text = RenderBoldLine(title, colour) + table.Render(colour);
    if (details) text += '\n' + details->Render(colour);
    for (const std::string& note : notes) text += "  " + Printable(note) + '\n';
    if (!conclusion.empty()) text += "  " + RenderBoldLine(conclusion, colour);
    return text;
}

std::string RenderTable(const std::vector<Section>& sections, Colour colour) {
    std::string text;
    for (const Section& section : sections) text += (text.empty() ? "" : "\n") + section.Render(colour);
    return text;
}

std::string RenderBoldLine(std::string_view text, Colour colour) {
    return Styled(Printable(text), kBold, colour) + '\n';
}

}  // namespace chika::bench
