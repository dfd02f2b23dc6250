#pragma once

#include "state/view.hpp"

namespace chika::viewer {

// The table by name, of one run or of the differences between two, beside the chosen name's histogram.
class NamesPanel {
public:
    explicit NamesPanel(bool compares) : m_compares(compares) {}

    void Draw(View& view);

private:
    void DrawTable(View& view);

    bool m_compares;
    // What m_sorted was made from.
    std::shared_ptr<const std::vector<NameRow>> m_rows;
    NameOrder m_order;
    std::vector<const NameRow*> m_sorted;
};

}  // namespace chika::viewer
