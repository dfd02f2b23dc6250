#include "platform/exception_state.hpp"
#include "platform/fiber.hpp"

// GCC 12 takes GetCurrentFiber's read at a small offset in the thread's block for one through a null pointer.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Warray-bounds"
#endif

#include <windows.h>

#include <cstdlib>
#include <new>

namespace chika::jobs::platform {

struct Fiber::State {
    ExceptionState exceptions;
    void* handle = nullptr;
    void (*entry)(void*) = nullptr;
    void* argument = nullptr;
};

namespace {

void WINAPI Enter(void* address) {
    const auto& state = *static_cast<Fiber::State*>(address);
    state.entry(state.argument);
    std::abort();
}

}  // namespace

Fiber::Fiber() : m_state(std::make_unique<State>()) {}

Fiber::Fiber(size_t bytes, void (*entry)(void*), void* argument) : m_state(std::make_unique<State>()) {
    m_state->entry = entry;
    m_state->argument = argument;
    m_state->handle = CreateFiberEx(0, bytes, 0, Enter, m_state.get());
    if (m_state->handle == nullptr) throw std::bad_alloc();
}

Fiber::~Fiber() {
    if (m_state->entry != nullptr) DeleteFiber(m_state->handle);
}

void Fiber::Switch(Fiber& from, Fiber& to) noexcept {
    State& source = *from.m_state;
    const bool converts = source.entry == nullptr && IsThreadAFiber() == FALSE;
    if (source.entry == nullptr) source.handle = converts ? ConvertThreadToFiber(nullptr) : GetCurrentFiber();
    if (source.handle == nullptr) std::abort();
    source.exceptions.SwapFor(to.m_state->exceptions);
    SwitchToFiber(to.m_state->handle);
    // The program's own thread is left as it was found.
    if (converts) ConvertFiberToThread();
}

}  // namespace chika::jobs::platform
