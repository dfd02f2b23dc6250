// Why the candidate is slower, from a trace of each side.
#pragma once

#include <chika/trace/changes.hpp>
#include <chika/trace/recording.hpp>

#include "check/comparison.hpp"

namespace chika::bench {

class JsonWriter;

// Of a long capture it takes the window with the median frame.
std::vector<trace::Change> ChangesBetween(const trace::Recording& before, const trace::Recording& after);

// Gives the changes to each slower finding, and puts the greatest ones into its message. Throws TraceError.
void ExplainSlowdown(const std::string& baselineTrace, const std::string& candidateTrace, const Comparison& comparison,
                     std::span<Finding> findings);
bool WantsExplanation(const Finding& finding, const Comparison& comparison);

// As the member "changes".
void WriteChanges(JsonWriter& json, const std::vector<trace::Change>& changes);

}  // namespace chika::bench
