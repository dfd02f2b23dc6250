#pragma once

#include <string>

#include "report/findings.hpp"
#include "report/text_table.hpp"
#include "results/results.hpp"

namespace chika::bench {

// One scenario, with a row for each of its cases.
Section Tabulate(const CaseList& cases);

// For a terminal: a table for each scenario, with its findings beneath.
std::string RenderTable(const Results& results);

}  // namespace chika::bench
