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
    Ratios,   // for each case, every engine's time, and ours over the best of the others; then over references
    Summary,  // for each other engine, our ratio over all cases; then where we lose, and what was skipped or emulated
    Load,     // the CPU time and the queue waits of each engine
};
inline constexpr std::string_view kViewWords[] = {"ratios", "summary", "load"};

// The last section's notes say how and where it was measured.
std::vector<Section> Tabulate(const Results& results, View view);

// One sentence with our time over each other engine's, across all cases. Empty if there is no other.
std::string OverallRatios(const Results& results);

// Whether the interval of each of our ratios reaches no further than `margin` from it, either way.
bool RatiosAreWithin(std::span<const Case> cases, double margin);

}  // namespace chika::bench
