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

// Returns the Cartesian product of the sweeps, with the last one varying fastest. The caller must limit its size.
std::vector<Parameters> Combine(std::span<const Sweep> sweeps);

}  // namespace chika::bench
