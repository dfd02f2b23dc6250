#pragma once

#include <string>

#include "report/findings.hpp"

namespace chika::bench {

// The charts that one scenario's cases allow, as HTML: frame times, time and speedup against each swept parameter,
// speedup against threads, engines side by side, and the spread of samples.
std::string ChartScenario(const CaseList& cases);

}  // namespace chika::bench
