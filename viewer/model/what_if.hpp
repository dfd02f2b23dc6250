// Simulates a part of a run with changes, such as more threads or a faster job.
#pragma once

#include <chika/trace/predict.hpp>

#include <set>

#include "model/findings.hpp"

namespace chika::viewer {

// The name of a prerequisite, and the name of the jobs that wait for it.
using NamePair = std::pair<std::string, std::string>;

// The changes to try. Names are spelled as in the trace.
struct WhatIf {
    uint32_t threads = 1;
    std::map<std::string, double> speedups{};
    std::set<NamePair> without{};

    bool operator==(const WhatIf&) const = default;
};

// Each time is that of the median frame, or of the whole range if it holds no frames.
struct Simulation {
    std::shared_ptr<const Run> run;  // null if there is a problem
    std::string problem{};
    bool hasChanges = false;
    int64_t recordedNs = 0;
    // Simulated with no change. A change is judged against this, so that the model's own error does not count as a
    // gain.
    int64_t unchangedNs = 0;
    int64_t predictedNs = 0;
};

Simulation Simulate(const Extent& extent, const WhatIf& whatIf);

// What there is to change in an extent.
struct WhatIfChoices {
    std::vector<Opportunity> names;  // the greatest gain first, and then the jobs whose speed makes no difference
    std::vector<NamePair> dependencies;
};

WhatIfChoices ChoicesIn(const Extent& extent);

// Counts the main thread and the workers.
uint32_t ThreadsThatRunJobs(const Trace& trace);
// Returns the next of 1, 2, 3, 4, 6, 8, 12, 16 and so on up to 256, in that direction.
uint32_t StepThreadCount(uint32_t threads, Direction direction);

}  // namespace chika::viewer
