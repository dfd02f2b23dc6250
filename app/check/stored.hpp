// Compares two stored runs, which were measured at different times.
#pragma once

#include "check/reading.hpp"

namespace chika::bench {

// Combines the files of one side, so that each file gives one sample of each case. If there is only one file, each of
// its processes stays a sample. Needs at least one run.
StoredRun JoinRuns(std::vector<StoredRun> runs);

// Adds findings and warnings to a comparison that has its names, metric and threshold. Throws InputError if the two
// have no case in common.
void CompareStored(const StoredRun& baseline, const StoredRun& candidate, Comparison& comparison);

}  // namespace chika::bench
