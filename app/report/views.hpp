// Tables that set engines side by side across scenarios.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "report/text_table.hpp"
#include "results/results.hpp"

namespace chika::bench {

enum class View {
    Ratios,   // each engine's time for each case, and our ratio to the best other engine and to the references
    Summary,  // our mean ratio to each other engine, the cases that we lose, and what was skipped or emulated
    Load,     // the CPU time and the queue waits of each engine
};
inline constexpr std::string_view kViewWords[] = {"ratios", "summary", "load"};

// The last section's notes say how and where it was measured.
std::vector<Section> Tabulate(const Results& results, View view);

// Returns one sentence with the ratio of our time to each other engine's, across all cases. It is empty if no other
// engine was timed.
std::string OverallRatios(const Results& results);

// Whether the ratio of our time to each other engine's is known to within `margin`, judged by its confidence interval.
bool RatiosAreWithin(std::span<const Case> cases, double margin);

}  // namespace chika::bench
