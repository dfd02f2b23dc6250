#pragma once

#include <string>

#include "check/trend.hpp"
#include "results/results.hpp"

namespace chika::bench {

// A row for each case, with a column for each parameter and each statistic that any case has.
std::string RenderCsv(const Results& results);
// A row for each case of each run.
std::string RenderCsv(const Trend& trend);

}  // namespace chika::bench
