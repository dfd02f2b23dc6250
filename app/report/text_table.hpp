#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace chika::bench {

// Aligned columns for a terminal. Cells may hold users' text. A column whose cells are all empty is left out.
class TextTable {
public:
    enum class Align { Left, Right };

    struct Column {
        Align align;
        std::vector<std::string> cells;  // the heading first
    };

    void AddColumn(std::string_view heading, Align align = Align::Right);
    // One cell for each column.
    void AddRow(std::vector<std::string> cells);
    // Those that are not left out.
    std::vector<Column> Columns() const;
    // Each line is indented by two spaces.
    std::string Render() const;

private:
    std::vector<Column> m_columns;
    size_t m_lines = 1;
};

// A table with the words around it, which each kind of output lays out in its own way.
struct Section {
    std::string title;
    TextTable table;
    std::vector<std::string> notes;
    std::optional<TextTable> details{};  // more about the same rows

    // For a terminal.
    std::string Render() const;
};

// For a terminal.
std::string RenderTable(const std::vector<Section>& sections);

}  // namespace chika::bench
