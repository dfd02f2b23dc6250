#pragma once

#include <cstring>
#include <version>

#ifdef __GLIBCXX__
#include <cxxabi.h>
#elif !defined(_MSC_VER)
// Part of the Itanium C++ ABI. libc++abi has it, but declares it in no header.
namespace __cxxabiv1 {
struct __cxa_eh_globals;
extern "C" __cxa_eh_globals* __cxa_get_globals();
}  // namespace __cxxabiv1
#endif

namespace chika::jobs::platform {

// The C++ runtime keeps the exceptions being handled, and the count of those in flight, for each thread. They belong
// to the stack, or two jobs that wait inside `catch` would rethrow each other's. MSVC keeps them for each fiber itself.
class ExceptionState {
public:
#ifdef _MSC_VER
    void SwapFor(const ExceptionState& /*next*/) {}
#else
    // Saves the thread's state here and installs `next`.
    void SwapFor(const ExceptionState& next) {
        void* globals = __cxxabiv1::__cxa_get_globals();
        std::memcpy(&m_globals, globals, sizeof m_globals);
        std::memcpy(globals, &next.m_globals, sizeof m_globals);
    }

private:
    struct {
        void* caughtExceptions;
        unsigned int uncaughtExceptions;
    } m_globals{};
#endif
};

}  // namespace chika::jobs::platform
