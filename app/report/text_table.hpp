#pragma once

#include <string>
#include <vector>

namespace chika::bench {

// Aligned columns for a terminal. Cells may hold users' text. A column whose cells are all empty is left out.
class TextTable {
public:
    enum class Align { Left, Right };

    void AddColumn(std::string heading, Align align = Align::Right);
    // One cell for each column.
    void AddRow(std::vector<std::string> cells);
    // Each line is indented by two spaces.
    std::string Render() const;

private:
    std::vector<Align> m_aligns;
    std::vector<std::vector<std::string>> m_rows{1};  // the headings first
};

}  // namespace chika::bench
