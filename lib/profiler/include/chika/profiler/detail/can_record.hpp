// Not for programs: it changes without notice.
//
// No header of the profiler has an inline variable or a function's static. GCC makes those STB_GNU_UNIQUE symbols, and
// a module that holds one is never unloaded.
#pragma once

namespace chika::profiler::detail {

// The CMake option CHIKA_PROFILER=OFF defines this for the library and for all that link it.
#ifdef CHIKA_PROFILER_OFF
constexpr bool kCanRecord = false;
#else
constexpr bool kCanRecord = true;
#endif

}  // namespace chika::profiler::detail

// A macro's arguments count as used, and are not evaluated.
#define CHIKA_DETAIL_DISCARD(call) static_cast<void>(sizeof(((call), 0)))
