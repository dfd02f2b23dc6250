// The smallest task that pays for its scheduling: the minimum effective task granularity (METG) at 50%.
#pragma once

#include <optional>

#include "report/findings.hpp"

namespace chika::bench {

struct BreakEven {
    enum class Kind { Found, BelowTheSweep, AboveTheSweep };

    Kind kind;
    double taskNs;  // wall time x threads / tasks; taken from the nearest case unless `kind` is Found
};

// All cases must have the same engine and thread count. Returns nullopt unless their tasks differ in size, and the
// largest tasks are about as efficient as the smallest, or more so.
std::optional<BreakEven> FindBreakEven(CaseList cases);

}  // namespace chika::bench
