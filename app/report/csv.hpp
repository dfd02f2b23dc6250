#pragma once

#include <string>

#include "results/results.hpp"

namespace chika::bench {

// A row for each case, with a column for each parameter and each statistic that any case has.
std::string RenderCsv(const Results& results);

}  // namespace chika::bench
