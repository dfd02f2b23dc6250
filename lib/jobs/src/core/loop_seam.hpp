// The one place where the core calls up into a feature: a queue entry may be a range of a loop's chunks. See "Loops" in
// PROTOCOL.md. features/loop.cpp defines these.
#pragma once

#include "core/execute.hpp"

namespace chika::jobs::detail {

// Starts the loop if it is queued, takes the range or half of it, and runs chunks until none is near. False if the
// range had nothing for this thread.
bool RunRange(Context& context, Entry entry, Taking taking) noexcept;

// For a loop that runs in place, and so cannot go back to the scheduling loop: lets High jobs run on a spare stack.
void YieldToUrgentWork(Context& context, Traits running) noexcept;

// Before a stack is left: puts the chunks that its loops have claimed, but not started, back within reach.
void ReturnBatches(Context& context) noexcept;

}  // namespace chika::jobs::detail
