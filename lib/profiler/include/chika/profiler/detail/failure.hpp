// The library builds with and without exceptions, and differs only here. Not for programs: it changes without notice.
#pragma once

#include <chika/profiler/capture.hpp>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>

namespace chika::profiler::detail {

// Short enough that a std::string holds it without allocating.
constexpr char kOutOfMemory[] = "out of memory";

// Runs `action`. Without exceptions, an allocation that fails in it ends the program.
template <class Action>
bool FitsInMemory(Action&& action) {
#ifdef __cpp_exceptions
    try {
        action();
    } catch (const std::bad_alloc&) {
        return false;
    }
#else
    action();
#endif
    return true;
}

// What `action` returns, or else what it throws, as may a user's stream.
template <class Action>
ProfilerResult ResultOf(Action&& action) noexcept {
#ifdef __cpp_exceptions
    try {
        return action();
    } catch (const std::bad_alloc&) {
        return {kOutOfMemory};
    } catch (const std::exception& error) {
        return {error.what()};
    }
#else
    return action();
#endif
}

template <class Error>
[[noreturn]] void ThrowOrAbort(const Error& error) {
#ifdef __cpp_exceptions
    throw error;
#else
    std::fprintf(stderr, "chika::profiler: %s\n", error.what());
    std::abort();
#endif
}

}  // namespace chika::profiler::detail
