#pragma once

#include <string>
#include <vector>

#include "check/trend.hpp"
#include "results/results.hpp"

namespace chika::bench {

// One page that needs no other file and runs no script.
std::string RenderHtml(const Results& results, const std::vector<std::string>& warnings);
std::string RenderHtml(const Trend& trend);
std::string RenderHtml(const Comparison& comparison);

}  // namespace chika::bench
