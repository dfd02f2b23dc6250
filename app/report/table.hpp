#pragma once

#include <string>

#include "report/findings.hpp"
#include "report/text_table.hpp"
#include "results/results.hpp"

namespace chika::bench {

enum class Detail {
    Brief,  // what fits on a screen
    Full,   // a row for each case, and a second table with the waits and the scheduler's counts
};

// One scenario, with its findings and its conclusion.
Section Tabulate(const CaseList& cases, Detail detail = Detail::Full);

// Renders results for a terminal: a table for each scenario, then what the engines emulated, then the conclusion.
std::string RenderTable(const Results& results, Detail detail = Detail::Brief, Colour colour = Colour::No);

}  // namespace chika::bench
