#pragma once

#include "job/call.hpp"
#include "worker/dispatch.hpp"
#include "worker/push_entry.hpp"

namespace chika::jobs::detail {

// Claims what the entry names, runs it and ends it. Returns false if there was nothing to claim. For the scheduling
// loop it goes on with a dependent that the job has made ready, and with that one's dependent, and so on.
bool RunEntry(Context& context, Entry entry, Taking taking) noexcept;

}  // namespace chika::jobs::detail
