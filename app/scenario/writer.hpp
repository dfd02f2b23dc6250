#pragma once

#include <string>

#include "scenario/scenario.hpp"

namespace chika::bench {

// Text that reads back as the same scenario, with a line for each node. Whatever others come after needs an id.
std::string WriteScenario(const Scenario& scenario);

}  // namespace chika::bench
