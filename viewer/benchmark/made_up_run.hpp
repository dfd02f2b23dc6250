#pragma once

#include <chika/trace/trace.hpp>

namespace chika::viewer {

inline constexpr uint32_t kMadeUpPrerequisites = 1000;

// A seeded trace of eight threads that run jobs of 0.1 to 50 us under 16 names, in frames of 4,000 jobs. Each job has
// one prerequisite, a fourth of them hold a scope, a fifth are stolen and a few fail. The job in the middle has
// kMadeUpPrerequisites, spread over the run before it.
trace::Trace MakeUpTrace(uint32_t jobCount);

}  // namespace chika::viewer
