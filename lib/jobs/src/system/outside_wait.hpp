#pragma once

#include "system/runtime_holder.hpp"

namespace chika::jobs::detail {

// A Wait by a thread that is not bound to the holder. It may turn out to be a member all the same. See BlockedCall for
// `mayServe`, and wait/wait.hpp for `result`.
void WaitUnbound(RuntimeHolder& holder, JobHandle job, JobResult<>* result, bool mayServe = true);

}  // namespace chika::jobs::detail
