#pragma once

#include <vector>

#include "scenario/fields.hpp"
#include "scenario/scenario.hpp"

namespace chika::bench {

// The steps of a scenario, in dependency order.
std::vector<Step> ReadSteps(JsonValue list, const Bindings& bindings, uint64_t seed);

}  // namespace chika::bench
