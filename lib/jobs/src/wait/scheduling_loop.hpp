// The scheduling loop takes entries from the queues and runs them, until a parked stack can resume.
#pragma once

#include "worker/context.hpp"

namespace chika::jobs::detail {

// A worker's life, from its start to the end of the shutdown. It uses fibers only while its own stack is parked.
void ServeOnOwnStack(Context& context) noexcept;

// Where every fiber begins. `stack` is the fiber's Stack.
void RunFiber(void* stack) noexcept;

}  // namespace chika::jobs::detail
