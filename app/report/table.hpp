#pragma once

#include <string>

#include "results/results.hpp"

namespace chika::bench {

// For a terminal: a table for each scenario, with its findings beneath.
std::string RenderTable(const Results& results);

}  // namespace chika::bench
