// swapcontext makes a system call for the signal mask at every switch, which costs as much as thirty jobs. So a stack
// is only entered through ucontext, and after that switched with _setjmp and _longjmp. Sanitizers follow swapcontext
// but not such jumps, so a program that has one keeps to swapcontext.

// The fortified longjmp refuses to go to another stack.
#undef _FORTIFY_SOURCE

#include "platform/exception_state.hpp"
#include "platform/fiber.hpp"

#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <csetjmp>
#include <cstdlib>
#include <new>

// Weak, so that this works whether or not the library itself was built with the program's sanitizer.
extern "C" {
[[gnu::weak]] void __sanitizer_start_switch_fiber(void** fakeStack, const void* bottom, size_t size);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void* fakeStack, const void** oldBottom, size_t* oldSize);
[[gnu::weak]] void __asan_unpoison_memory_region(const volatile void* address, size_t size);
[[gnu::weak]] void* __tsan_get_current_fiber();
[[gnu::weak]] void* __tsan_create_fiber(unsigned flags);
[[gnu::weak]] void __tsan_destroy_fiber(void* fiber);
[[gnu::weak]] void __tsan_switch_to_fiber(void* fiber, unsigned flags);
}

namespace chika::jobs::platform {

struct Fiber::State {
    ExceptionState exceptions;
    jmp_buf jump{};
    ucontext_t context{};

    bool isNew = false;
    void (*entry)(void*) = nullptr;
    void* argument = nullptr;
    void* mapping = nullptr;
    size_t mappingSize = 0;

    const void* bottom = nullptr;
    size_t size = 0;
    State* previous = nullptr;
    void* fakeStack = nullptr;
    void* tsanFiber = nullptr;
};

namespace {

using State = Fiber::State;

// A function with a frame larger than one page could step over a smaller guard.
constexpr size_t kGuardSize = size_t{64} << 10;

bool HasAddressSanitizer() {
    return __sanitizer_start_switch_fiber != nullptr;
}
bool HasThreadSanitizer() {
    return __tsan_switch_to_fiber != nullptr;
}

void Arrive(State& state) {
    if (!HasAddressSanitizer()) return;
    __sanitizer_finish_switch_fiber(state.fakeStack, &state.previous->bottom, &state.previous->size);
}

// makecontext passes only ints.
void Enter(unsigned high, unsigned low) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    State& state = *reinterpret_cast<State*>(static_cast<uintptr_t>(uint64_t{high} << 32 | low));
    Arrive(state);
    state.entry(state.argument);
    std::abort();
}

// Done by the first thread to enter, so that it keeps its signal mask and floating-point modes.
[[gnu::noinline]] void PrepareEntry(State& state) {
    state.isNew = false;
    getcontext(&state.context);
    state.context.uc_stack.ss_sp = static_cast<char*>(state.mapping) + kGuardSize;
    state.context.uc_stack.ss_size = state.size;
    const auto address = static_cast<uint64_t>(reinterpret_cast<uintptr_t>(&state));
    makecontext(&state.context, reinterpret_cast<void (*)()>(Enter), 2, static_cast<unsigned>(address >> 32),
                static_cast<unsigned>(address));
    // Otherwise AddressSanitizer clears the whole stack's shadow, parked frames included, at each switch.
    state.context.uc_stack = {};
}

void SwitchUnderSanitizer(State& from, State& to) {
    to.previous = &from;
    if (HasAddressSanitizer()) __sanitizer_start_switch_fiber(&from.fakeStack, to.bottom, to.size);
    if (HasThreadSanitizer()) {
        from.tsanFiber = __tsan_get_current_fiber();
        __tsan_switch_to_fiber(to.tsanFiber, 0);
    }
    swapcontext(&from.context, &to.context);
    Arrive(from);
}

}  // namespace

Fiber::Fiber() : m_state(std::make_unique<State>()) {}

Fiber::Fiber(size_t bytes, void (*entry)(void*), void* argument) : m_state(std::make_unique<State>()) {
    State& state = *m_state;
    const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
    state.size = (bytes + page - 1) / page * page;
    state.mappingSize = state.size + kGuardSize;
    state.mapping = mmap(nullptr, state.mappingSize, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (state.mapping == MAP_FAILED) throw std::bad_alloc();
    void* bottom = static_cast<char*>(state.mapping) + kGuardSize;
    if (mprotect(bottom, state.size, PROT_READ | PROT_WRITE) != 0) {
        munmap(state.mapping, state.mappingSize);
        throw std::bad_alloc();
    }
    // A huge page would make every parked job cost 2 MiB.
    madvise(bottom, state.size, MADV_NOHUGEPAGE);

    state.bottom = bottom;
    state.isNew = true;
    state.entry = entry;
    state.argument = argument;
    if (HasThreadSanitizer()) state.tsanFiber = __tsan_create_fiber(0);
}

Fiber::~Fiber() {
    if (m_state->mapping == nullptr) return;
    if (HasThreadSanitizer()) __tsan_destroy_fiber(m_state->tsanFiber);
    if (__asan_unpoison_memory_region != nullptr) __asan_unpoison_memory_region(m_state->bottom, m_state->size);
    munmap(m_state->mapping, m_state->mappingSize);
}

void Fiber::Switch(Fiber& from, Fiber& to) noexcept {
    State& source = *from.m_state;
    State& target = *to.m_state;
    const bool isFirstEntry = target.isNew;
    if (isFirstEntry) PrepareEntry(target);
    source.exceptions.SwapFor(target.exceptions);
    if (HasAddressSanitizer() || HasThreadSanitizer()) {
        SwitchUnderSanitizer(source, target);
        return;
    }
    if (_setjmp(source.jump) != 0) return;
    if (!isFirstEntry) _longjmp(target.jump, 1);
    setcontext(&target.context);
}

}  // namespace chika::jobs::platform
