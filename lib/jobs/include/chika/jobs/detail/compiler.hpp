#pragma once

#ifdef _MSC_VER
#define CHIKA_INLINE __forceinline
#define CHIKA_NOINLINE __declspec(noinline)
#else
#define CHIKA_INLINE [[gnu::always_inline]] inline
#define CHIKA_NOINLINE [[gnu::noinline]]
#endif

// For whatever holds a static in a header. GCC would make that static one for the whole process, so that a module is
// never unloaded, and its next build runs the old one's code. For the same reason no header has an inline variable.
#ifdef __ELF__
#define CHIKA_PER_MODULE [[gnu::visibility("hidden")]]
#else
#define CHIKA_PER_MODULE
#endif

namespace chika::jobs::detail {

// Of the file that includes this one, which need not be compiled as the library was.
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
constexpr bool kHasExceptions = true;
#else
constexpr bool kHasExceptions = false;
#endif

static_assert(sizeof(void*) == 8, "chika::jobs needs a 64-bit target");

}  // namespace chika::jobs::detail
