#pragma once

namespace chika::jobs::platform {

[[noreturn]] void FailAssertion(const char* condition, const char* file, int line);
// One line on stderr, after the library's name.
void PrintLine(const char* text);
[[noreturn]] void Abort(const char* text);

}  // namespace chika::jobs::platform

// On in debug builds, and in sanitized ones, for which the build defines CHIKA_CHECKED.
#if !defined(NDEBUG) || defined(CHIKA_CHECKED)
#define CHIKA_ASSERT(condition) \
    ((condition) ? void() : ::chika::jobs::platform::FailAssertion(#condition, __FILE__, __LINE__))
#else
#define CHIKA_ASSERT(condition) static_cast<void>(sizeof(!(condition)))
#endif
