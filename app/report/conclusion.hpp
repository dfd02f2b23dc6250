#pragma once

#include <string>

#include "report/findings.hpp"

namespace chika::bench {

// Sums up one scenario's cases in one sentence. It contains users' text, so escape it for output.
std::string Conclusion(const CaseList& cases);

// The cases that differ only in their engine, for each combination of parameters and threads.
std::vector<CaseList> GroupRivalEngines(const CaseList& cases);

}  // namespace chika::bench
