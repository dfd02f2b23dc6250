#pragma once

#include <vector>

#include "scenario/fields.hpp"
#include "scenario/scenario.hpp"

namespace chika::bench {

// The steps in `list`, in dependency order. `scenario` has its seed and its threads already. Mistakes go into the
// errors of `outer`, and the steps are of no use if there are any.
std::vector<Step> ReadSteps(JsonValue list, const Fields& outer, const Scenario& scenario);

}  // namespace chika::bench
