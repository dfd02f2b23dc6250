// The last steps of reading, also for making a trace in memory. Not for programs: it changes without notice.
#pragma once

#include <chika/trace/trace.hpp>

namespace chika::trace::detail {

struct Dependency {
    JobIndex producer;
    JobIndex consumer;

    auto operator<=>(const Dependency&) const = default;
};

// Sorts the slices, and fills in their nesting and the threads' rows. Slices that overlap are shortened to nest.
void ArrangeSlices(Trace& trace);

// Fills in each job's lists, slices and finish time, and the trace's time ranges. Call it after ArrangeSlices.
void LinkJobs(Trace& trace, std::vector<Dependency> dependencies);

}  // namespace chika::trace::detail
