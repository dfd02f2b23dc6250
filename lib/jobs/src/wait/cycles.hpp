#pragma once

#include "worker/runtime.hpp"

namespace chika::jobs::detail {

// Checks a wait that is about to park. The jobs on the stack that `top` tops cannot end before this wait does, and nor
// can their ancestors. If the awaited job is one of those, this returns a failure that names the cycle.
Failure FindCycle(const Context& context, const Activation& top, JobHandle awaited);

}  // namespace chika::jobs::detail
