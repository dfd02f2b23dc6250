// The one place where the profiler's items become parts of a trace, whether they come from a compact capture, from a
// live stream or from JSON.
#pragma once

#include <chika/profiler/detail/timeline.hpp>

#include "reading/draft.hpp"

namespace chika::trace::detail {

// In the items given here, `name` is a NameIndex, and `job` is a JobIndex or kNone. `value` is an index of the trace
// too, where it stands for a lock, a thread, a note's text or a failure's message.
using profiler::detail::Item;

// What is said once about each job.
struct JobDescription {
    JobIndex parent = kNone;
    JobIndex scheduledBy = kNone;
    int64_t submitNs = kNoTime;  // only if it was not ready at once
    ThreadIndex submitThread = kNone;
    uint64_t submitValue = profiler::detail::SubmitValue({}, {}, 0, static_cast<uint8_t>(JobPriority::Normal));
};

// The caller stores the slice.
Slice CollectSlice(Draft& draft, const Item& item, ThreadIndex thread);
void CollectInstant(Draft& draft, const Item& item, ThreadIndex thread);
void DescribeJob(Draft& draft, JobIndex index, const JobDescription& description);

}  // namespace chika::trace::detail
