#pragma once

#include "core/runtime.hpp"

namespace chika::jobs::detail {

// The scheduling loop, which always runs on a spare stack. It returns the stack to switch to: one that was woken, a
// pump's or a shutdown's caller, or a spare on which to serve another system.
Stack& Serve(Context& context) noexcept;

// A thread that several systems share serves any other only with what no other thread may run.
inline bool IsServedInFull(const Context& context) {
    return context.role == Role::Worker || context.openCalls.load(kRelaxed) != 0 || context.runtime.workerCount == 0;
}

// Whether a thread that is serving another system should turn to this one.
bool HasWorkForThread(Context& context);

// A spare stack for the next resident after `context` that is wanted, or null.
Stack* TurnToOtherSystem(Context& context, bool (*wanted)(Context&));

}  // namespace chika::jobs::detail
