// Many stored runs of the same cases, and what each case's history shows.
#pragma once

#include <string>
#include <vector>

#include "check/reading.hpp"
#include "check/steps_and_drift.hpp"

namespace chika::bench {

struct TrendRun : StoredRun {
    std::string file;

    // Its label, or else its file's name.
    std::string ShortName() const;
};

struct CaseHistory {
    std::string name;
    // These three vectors have one entry for each run that timed the case. They are never empty.
    std::vector<size_t> runs;
    std::vector<double> timesNs;
    std::vector<std::string> workloads;  // see Reading::work
    StepsAndDrift found;
    bool isTooNoisy = false;  // whether noise would hide a step of the threshold's size
};

struct Trend {
    std::vector<TrendRun> runs;  // oldest first, without their readings
    std::vector<CaseHistory> cases;
    std::vector<std::string> warnings;
};

// The runs are put in order of time if all have a date that can be read. Throws InputError if no run timed a case that
// matches.
Trend FindTrend(std::vector<TrendRun> runs, const NamePattern& only, double threshold);

}  // namespace chika::bench
