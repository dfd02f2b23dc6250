#pragma once

#include <string>
#include <vector>

#include "check/comparison.hpp"
#include "check/trend.hpp"
#include "report/text_table.hpp"
#include "results/results.hpp"

namespace chika::bench {

// For a pull request or a job summary.
std::string RenderMarkdown(const Results& results, const std::vector<std::string>& warnings);
std::string RenderMarkdown(const Trend& trend);
std::string RenderMarkdown(const Comparison& comparison);
// With no heading, to go into another document.
std::string RenderMarkdown(const std::vector<Section>& sections, const std::vector<std::string>& warnings);

}  // namespace chika::bench
