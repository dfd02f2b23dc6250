#include "report/text_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"

namespace chika::bench {
namespace {

// As fmt pads it, which counts East Asian letters twice.
size_t DisplayWidth(const std::string& text) {
    const size_t room = 2 * text.size();
    return room - (fmt::formatted_size("{:{}}", text, room) - text.size());
}

}  // namespace

void TextTable::AddColumn(std::string_view heading, Align align) {
    m_columns.push_back({align, {Printable(heading)}});
}

void TextTable::AddRow(std::vector<std::string> cells) {
    cells.resize(m_columns.size());
    for (size_t i = 0; i < cells.size(); ++i) m_columns[i].cells.push_back(Printable(cells[i]));
    ++m_lines;
}

std::vector<TextTable::Column> TextTable::Columns() const {
    std::vector<Column> columns = m_columns;
    std::erase_if(columns, [](const Column& column) {
        return std::all_of(column.cells.begin() + 1, column.cells.end(), [](const auto& cell) { return cell.empty(); });
    });
    return columns;
}

std::string TextTable::Render() const {
    std::vector<std::string> lines(m_lines);
    for (const auto& [align, cells] : Columns()) {
        size_t width = 0;
        for (const std::string& cell : cells) width = std::max(width, DisplayWidth(cell));
        for (size_t row = 0; row < m_lines; ++row) {
            lines[row] += align == Align::Left ? fmt::format("  {:<{}}", cells[row], width)
                                               : fmt::format("  {:>{}}", cells[row], width);
        }
    }
    std::string text;
    for (const std::string& line : lines) text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
    return text;
}

std::string Section::Render() const {
    std::string text = Printable(title) + '\n' + table.Render();
    if (details) text += '\n' + details->Render();
    for (const std::string& note : notes) text += "  " + Printable(note) + '\n';
    return text;
}

std::string RenderTable(const std::vector<Section>& sections) {
    std::string text;
    for (const Section& section : sections) text += (text.empty() ? "" : "\n") + section.Render();
    return text;
}

}  // namespace chika::bench
