// The thread behind `stallTimeout`.
#pragma once

#include "core/runtime.hpp"

namespace chika::jobs::detail {

// True if it has started, or none is wanted.
[[nodiscard]] bool StartStallWatch(Runtime& runtime);
void StopStallWatch(Runtime& runtime);

}  // namespace chika::jobs::detail
