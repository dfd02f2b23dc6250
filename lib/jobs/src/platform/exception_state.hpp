#pragma once

#ifndef _MSC_VER
#include <cxxabi.h>
#endif

#include <cstring>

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
        void* globals = abi::__cxa_get_globals();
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
