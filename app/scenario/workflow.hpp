#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "scenario/scenario.hpp"

namespace chika::bench {

inline constexpr double kDefaultTotalWorkNs = 200e6;

struct Imported {
    Scenario scenario;
    std::vector<std::string> notes;  // what had to be assumed
};

// A WfCommons WfFormat 1.5 workflow as one dag step whose work adds up to `totalWorkNs`. Throws InputError.
Imported ImportWorkflow(std::string_view text, const std::string& source, double totalWorkNs = kDefaultTotalWorkNs);

}  // namespace chika::bench
