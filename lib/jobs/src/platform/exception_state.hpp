#pragma once

#include <cstring>
#include <version>

#ifdef __GLIBCXX__
#include <cxxabi.h>
#elif defined(_MSC_VER)
#include <eh.h>
#else
// Part of the Itanium C++ ABI. libc++abi has it, but declares it in no header.
namespace __cxxabiv1 {
struct __cxa_eh_globals;
extern "C" __cxa_eh_globals* __cxa_get_globals();
}  // namespace __cxxabiv1
#endif

namespace chika::jobs::platform {

// Carries what the C++ runtime knows about exceptions across a switch of stacks. Each stack has one of these. Call
// Leave on the old stack's just before the switch, and Arrive on the new stack's just after it.
#ifdef _MSC_VER
// Microsoft's runtime keeps the exceptions in flight for each fiber itself. But it does the same with the handlers of
// set_terminate and _set_se_translator, which a program installs for a thread. So those follow the thread.
#pragma warning(push)
#pragma warning(disable : 4535)  // that a translator needs /EHa, which is the concern of whoever installed it
class ExceptionState {
public:
    void Leave(ExceptionState& next) {
        next.m_onTerminate = ::_get_terminate();
        next.m_translator = ::_set_se_translator(nullptr);  // the only way to read it
    }
    void Arrive() const {
        ::set_terminate(m_onTerminate);
        ::_set_se_translator(m_translator);
    }

private:
    ::terminate_handler m_onTerminate = nullptr;
    ::_se_translator_function m_translator = nullptr;
};
#pragma warning(pop)
#else
// Other runtimes keep the exceptions being handled, and the count of those in flight, for each thread. They must stay
// with the stack, or two jobs that wait inside `catch` would rethrow each other's.
class ExceptionState {
public:
    void Leave(const ExceptionState& next) {
        void* globals = __cxxabiv1::__cxa_get_globals();
        std::memcpy(&m_globals, globals, sizeof m_globals);
        std::memcpy(globals, &next.m_globals, sizeof m_globals);
    }
    void Arrive() const {}

private:
    struct {
        void* caughtExceptions;
        unsigned int uncaughtExceptions;
    } m_globals{};
};
#endif

}  // namespace chika::jobs::platform
