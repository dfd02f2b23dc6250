#pragma once

#include "system/runtime_holder.hpp"

namespace chika::jobs::detail {

// Stops the system for a JobSystem's destructor. That may run where Shutdown may not: on another thread, in one of the
// system's own jobs, or during `exit`.
void StopForDestructor(RuntimeHolder& holder);

}  // namespace chika::jobs::detail
