#pragma once

#include "worker/runtime.hpp"

namespace chika::jobs::detail {

// For long work that cannot return to the scheduling loop, between two of its steps. It lets High jobs run, and stacks
// that hold one resume. `running` has the priority of that work.
void YieldToUrgentWork(Context& context, Traits running) noexcept;

}  // namespace chika::jobs::detail
