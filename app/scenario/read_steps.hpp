#pragma once

#include <vector>

#include "scenario/fields.hpp"
#include "scenario/scenario.hpp"

namespace chika::bench {

// Reads the steps in `list` and returns them in dependency order. The seed and the threads of `scenario` must already
// be set. Mistakes are added to the error list of `outer`; if there are any, the result must not be used.
std::vector<Step> ReadSteps(JsonValue list, const Fields& outer, const Scenario& scenario);

}  // namespace chika::bench
