// All that differs between builds with and without exceptions is in this file. Not for programs: it changes without
// notice.
#pragma once

#include <chika/profiler/capture.hpp>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>

namespace chika::profiler::detail {

// Short enough that a std::string holds it without allocating.
constexpr char kOutOfMemory[] = "out of memory";

// Runs `action`, and returns false if it runs out of memory. Without exceptions, a failed allocation ends the program.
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

// Returns the result of `action`, or turns an exception from it into an error. A user's stream may throw, for example.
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
