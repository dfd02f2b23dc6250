// Not for programs: it changes without notice.
//
// The profiler's headers must not contain inline variables or function-local statics. GCC makes those STB_GNU_UNIQUE
// symbols, and a shared library that contains one can never be unloaded.
#pragma once

namespace chika::profiler::detail {

// The CMake option CHIKA_PROFILER=OFF defines this for the library and for all that link it.
#ifdef CHIKA_PROFILER_OFF
constexpr bool kCanRecord = false;
#else
constexpr bool kCanRecord = true;
#endif

}  // namespace chika::profiler::detail

// Keeps a disabled macro's arguments from causing unused-variable warnings, without evaluating them.
#define CHIKA_DETAIL_DISCARD(call) static_cast<void>(sizeof(((call), 0)))
