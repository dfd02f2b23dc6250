#pragma once

#include <string>
#include <vector>

#include "results/results.hpp"

namespace chika::bench {

// One page that needs no other file and runs no script.
std::string RenderHtml(const Results& results, const std::vector<std::string>& warnings);

}  // namespace chika::bench
