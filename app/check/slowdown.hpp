// Why the candidate is slower, from a trace of each side.
#pragma once

#include <chika/trace/changes.hpp>
#include <chika/trace/recording.hpp>

#include "check/comparison.hpp"

namespace chika::bench {

class JsonWriter;

// Lists what changed between two recordings. For a long capture, it uses only the window that holds the median frame.
std::vector<trace::Change> ChangesBetween(const trace::Recording& before, const trace::Recording& after);

// Attaches the changes to each slower finding, and describes the largest ones in its message. Throws TraceError.
void ExplainSlowdown(const std::string& baselineTrace, const std::string& candidateTrace, const Comparison& comparison,
                     std::span<Finding> findings);
bool WantsExplanation(const Finding& finding, const Comparison& comparison);

// Writes the member "changes" into the JSON object that is currently open.
void WriteChanges(JsonWriter& json, const std::vector<trace::Change>& changes);

}  // namespace chika::bench
