#pragma once

#include "job/call.hpp"
#include "worker/dispatch.hpp"
#include "worker/push_entry.hpp"

namespace chika::jobs::detail {

// Calls a claimed job that is timed or recorded, or that CancelPending has caught. `now` is the time, or 0 if the
// caller has not read the clock. It comes back as the time at which the job returned.
WaitResult CallTimed(Context& context, Slot& slot, Traits traits, uint32_t queue, uint64_t& now) noexcept;

// Calls any claimed job. `queue` is where it was claimed from.
CHIKA_INLINE WaitResult CallClaimed(Context& context, Slot& slot, Traits traits, uint32_t queue) noexcept {
    if (context.GetHooks().IsObserved(traits) || context.Store().Shutdown().IsCancelling()) [[unlikely]] {
        uint64_t now = 0;
        return CallTimed(context, slot, traits, queue, now);
    }
    Activation activation(context.Calls().Top(), &slot, traits);
    return Call(context, activation);
}

// Claims what the entry names, runs it and ends it. Returns false if there was nothing to claim, or the entry had to be
// queued again. For the scheduling loop it goes on with a dependent that the job has made ready, and with that one's
// dependent, and so on.
bool RunEntry(Context& context, Entry entry, Taking taking) noexcept;

}  // namespace chika::jobs::detail
