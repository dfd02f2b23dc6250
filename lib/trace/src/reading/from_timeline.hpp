#pragma once

#include <chika/profiler/detail/capture_index.hpp>

#include "reading/draft.hpp"

namespace chika::trace::detail {

// If `namesOf` is given, the draft also gets an index for each name of that trace.
Draft DraftOf(const profiler::detail::EventWindow& window, const Trace* namesOf);

// kNone if the trace has no such thread.
ThreadIndex ThreadWithId(const Trace& trace, uint32_t id);

}  // namespace chika::trace::detail
