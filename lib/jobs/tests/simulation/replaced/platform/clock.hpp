// Found before the library's header of this name.
#pragma once

#include <chika/profiler/detail/recorder.hpp>

namespace chika::jobs::detail {

uint64_t Ticks() noexcept;
inline double NanosecondsPerTick() noexcept {
    return 1;
}

}  // namespace chika::jobs::detail
