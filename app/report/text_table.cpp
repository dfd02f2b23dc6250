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

void TextTable::AddColumn(std::string heading, Align align) {
    m_rows.front().push_back(Printable(heading));
    m_aligns.push_back(align);
}

void TextTable::AddRow(std::vector<std::string> cells) {
    for (std::string& cell : cells) cell = Printable(cell);
    cells.resize(m_aligns.size());
    m_rows.push_back(std::move(cells));
}

std::string TextTable::Render() const {
    std::vector<std::string> lines(m_rows.size());
    for (size_t column = 0; column < m_aligns.size(); ++column) {
        if (std::all_of(m_rows.begin() + 1, m_rows.end(), [&](const auto& row) { return row[column].empty(); }))
            continue;
        size_t width = 0;
        for (const auto& row : m_rows) width = std::max(width, DisplayWidth(row[column]));
        for (size_t row = 0; row < m_rows.size(); ++row) {
            const std::string& cell = m_rows[row][column];
            lines[row] += m_aligns[column] == Align::Left ? fmt::format("  {:<{}}", cell, width)
                                                          : fmt::format("  {:>{}}", cell, width);
        }
    }
    std::string text;
    for (const std::string& line : lines) text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
    return text;
}

}  // namespace chika::bench
