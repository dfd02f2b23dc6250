#pragma once

#include <chika/profiler/detail/recorder.hpp>

namespace chika::jobs::detail {

// The profiler's, so that one reading serves both a decision and an event.
using profiler::detail::NanosecondsPerTick;
using profiler::detail::Ticks;

}  // namespace chika::jobs::detail
