// What a thread with a parked job may run while another thread is in an isolation.
//
// The parked job may be part of the isolated work, and it can resume only on this thread. If the thread started an
// unrelated job that blocks on the isolated thread's lock, neither thread would ever go on. So it must be as careful as
// the isolated thread is. See "Isolation" in PROTOCOL.md.
#pragma once

#include "worker/runtime.hpp"

namespace chika::jobs::detail {

// One turn of the scheduling loop, for a thread of which MayBeHelpingIsolation is true. It runs some jobs, or waits a
// little. Returns a stack to switch to, or null.
Stack* TakeHelpersTurn(Context& context);

}  // namespace chika::jobs::detail
