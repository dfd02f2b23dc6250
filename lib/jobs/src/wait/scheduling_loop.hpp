// The scheduling loop takes entries from the queues and runs them, until a parked stack can resume.
#pragma once

namespace chika::jobs::detail {

// Where every fiber begins. `stack` is the fiber's Stack.
void RunFiber(void* stack) noexcept;

}  // namespace chika::jobs::detail
