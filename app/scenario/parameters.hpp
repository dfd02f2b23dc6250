#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/parameter.hpp"

namespace chika::bench {

// A parameter with all of its values, each as JSON: from a scenario, or from --set.
struct Sweep {
    std::string name;
    std::vector<std::string> values;
};

// Reads "grain=64", "cost=1us,2us" or "work={...}". Throws InputError.
Sweep ParseSetting(std::string_view setting);

// Every combination, with the last sweep changing fastest. The caller has bounded their number.
std::vector<Parameters> Combine(std::span<const Sweep> sweeps);

}  // namespace chika::bench
