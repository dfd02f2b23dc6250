// ParallelFor: see "Loops" in PROTOCOL.md.
#pragma once

#include "core/execute.hpp"

namespace chika::jobs::detail {

// Starts the loop if it is queued, takes the range or half of it, and runs chunks until none is near. False if the
// range had nothing for this thread.
bool RunRange(Context& context, Entry entry, Taking taking) noexcept;

// Before a stack is left: puts the chunks that its loops have claimed, but not started, back within reach.
void ReturnBatches(Context& context) noexcept;

}  // namespace chika::jobs::detail
