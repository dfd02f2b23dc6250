#pragma once

#include <string>

#include "report/findings.hpp"

namespace chika::bench {

// The answer that one scenario's cases give, in one sentence. It holds users' text.
std::string Conclusion(const CaseList& cases);

// The cases that differ only in their engine, for each combination of parameters and threads.
std::vector<CaseList> GroupRivalEngines(const CaseList& cases);

}  // namespace chika::bench
