#pragma once

#include <chika/trace/advice.hpp>

namespace chika::trace::detail {

// Advice about one job, loop, lock or dependency, each tried in a simulation. What costs most comes first.
std::vector<Advice> AdviseOnSubjects(const Trace& trace, const Analysis& analysis, const SchedulerCosts& costs);

}  // namespace chika::trace::detail
