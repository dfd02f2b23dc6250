#pragma once

#include "core/runtime.hpp"

namespace chika::jobs::detail {

// The scheduling loop, which always runs on a spare stack. It returns the stack to switch to: one that was woken, a
// pump's caller, or at shutdown the thread's own.
Stack& Serve(Context& context) noexcept;

}  // namespace chika::jobs::detail
