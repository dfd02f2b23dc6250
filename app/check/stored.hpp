// Two runs that were made at different times.
#pragma once

#include "check/reading.hpp"

namespace chika::bench {

// Joins the files of one side, so that each gives one sample of each case. A single file keeps its processes as
// samples. Needs one run.
StoredRun JoinRuns(std::vector<StoredRun> runs);

// Adds findings and warnings to a comparison that has its names, metric and threshold. Throws InputError if the two
// have no case in common.
void CompareStored(const StoredRun& baseline, const StoredRun& candidate, Comparison& comparison);

}  // namespace chika::bench
