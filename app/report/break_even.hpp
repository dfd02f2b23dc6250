// The smallest task that pays for its scheduling: the minimum effective task granularity (METG) at 50%.
#pragma once

#include <optional>

#include "report/findings.hpp"

namespace chika::bench {

struct BreakEven {
    enum class Kind { Found, BelowTheSweep, AboveTheSweep };

    Kind kind;
    double taskNs;  // wall time x threads / tasks; outside the sweep, that of the nearest case
};

// Of cases on one engine and thread count. Empty unless their tasks differ in size, and efficiency rises with that.
std::optional<BreakEven> FindBreakEven(CaseList cases);

}  // namespace chika::bench
