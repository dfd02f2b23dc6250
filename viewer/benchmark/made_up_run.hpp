#pragma once

#include <chika/trace/trace.hpp>

namespace chika::viewer {

inline constexpr uint32_t kMadeUpPrerequisites = 1000;

// Makes up a seeded trace, in which the threads run jobs of 0.1 to 50 us under 16 names. Each job has one prerequisite.
// A quarter of the jobs hold a scope, a fifth are stolen, and a few fail. The job in the middle has
// kMadeUpPrerequisites, which are spread over the run before it.
trace::Trace MakeUpTrace(uint32_t jobCount, uint32_t threadCount = 8, uint32_t jobsInFrame = 4000);

}  // namespace chika::viewer
