#pragma once

#include <string>

#include "scenario/scenario.hpp"

namespace chika::bench {

// Returns JSON that reads back as the same scenario, with one line for each node. Every step or node that is an
// explicit prerequisite must have an id.
std::string WriteScenario(const Scenario& scenario);

}  // namespace chika::bench
