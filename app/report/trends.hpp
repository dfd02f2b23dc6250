// Describes a trend in words. The results contain users' text, which each output format must escape.
#pragma once

#include <string>

#include "check/trend.hpp"
#include "report/text_table.hpp"

namespace chika::bench {

// A row for each case, and a note for each step and drift.
Section Tabulate(const Trend& trend);

// "step +5.2%, drift -3.4%"
std::string Headline(const CaseHistory& history);

}  // namespace chika::bench
