#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace chika::bench {

// Whether text for a terminal may hold ANSI escapes.
enum class Colour : bool { No, Yes };

// Makes the first paragraph of a report bold, since that is its answer, and colours the title of each indented section.
std::string Highlighted(std::string_view report, Colour colour);

// Aligned columns for a terminal. Cells may hold users' text. A column whose cells are all empty is left out.
class TextTable {
public:
    enum class Align { Left, Right };

    struct Column {
        Align align;
        std::vector<std::string> cells;  // the heading first
        std::set<size_t> winners{};      // positions among the cells
    };

    void AddColumn(std::string_view heading, Align align = Align::Right);
    // One cell for each column.
    void AddRow(std::vector<std::string> cells);
    // Marks that cell of the last row as a winner, which a terminal or a page shows in colour.
    void MarkWinner(size_t column);
    // Returns the columns that have at least one cell with text below the heading.
    std::vector<Column> Columns() const;
    // Each line is indented by two spaces.
    std::string Render(Colour colour = Colour::No) const;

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
    std::string conclusion{};            // one sentence, or empty

    // For a terminal.
    std::string Render(Colour colour = Colour::No) const;
};

// For a terminal.
std::string RenderTable(const std::vector<Section>& sections, Colour colour = Colour::No);
// One line that stands out. It may hold users' text.
std::string RenderBoldLine(std::string_view text, Colour colour);

}  // namespace chika::bench
