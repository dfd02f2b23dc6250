// The switch is our own: swapcontext makes a system call each time, longjmp keeps no floating-point modes and is not
// followed by the sanitizers, and musl has neither for this use. Every build runs this same switch.
#ifdef __APPLE__
#pragma clang diagnostic ignored "-Wunused-private-field"  // those for the sanitizers
#endif

#include "platform/fiber.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

extern "C" {
// Pushes what a call must preserve, stores the stack pointer in `from`, and pops the same from `to`.
void chika_switch_stack(void** from, void* to);
// Where a new stack's first switch returns to. It calls a function with an argument, both from SavedRegisters.
void chika_enter_stack();
}

#ifdef __APPLE__
#define CHIKA_FUNCTION(name) ".text\n.p2align 4\n.private_extern _" #name "\n_" #name ":\n.cfi_startproc\n"
#define CHIKA_END(name) ".cfi_endproc\n"
#else
#define CHIKA_FUNCTION(name)                                                                                  \
    ".pushsection .text\n.p2align 4\n.globl " #name "\n.hidden " #name "\n.type " #name ", %function\n" #name \
    ":\n.cfi_startproc\n"
#define CHIKA_END(name) ".cfi_endproc\n.size " #name ", .-" #name "\n.popsection\n"
#endif

// On Linux the sanitizers' functions are looked for when the program starts, so the library need not have been built
// with the program's sanitizer. Apple's linker wants every function to exist, even a weak one.
#ifndef __APPLE__
#define CHIKA_TELLS_ASAN
#define CHIKA_TELLS_TSAN
#elif __has_feature(address_sanitizer)
#define CHIKA_TELLS_ASAN
#elif __has_feature(thread_sanitizer)
#define CHIKA_TELLS_TSAN
#endif

extern "C" {
[[gnu::weak]] void __sanitizer_start_switch_fiber(void** fakeStack, const void* bottom, size_t size);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void* fakeStack, const void** oldBottom, size_t* oldSize);
[[gnu::weak]] void __asan_unpoison_memory_region(const volatile void* address, size_t size);
[[gnu::weak]] void __lsan_register_root_region(const void* address, size_t size);
[[gnu::weak]] void* __tsan_get_current_fiber();
[[gnu::weak]] void* __tsan_create_fiber(unsigned flags);
[[gnu::weak]] void __tsan_destroy_fiber(void* fiber);
[[gnu::weak]] void __tsan_switch_to_fiber(void* fiber, unsigned flags);
}

// clang-format off
#ifdef __x86_64__
#define CHIKA_PUSH(name) "pushq %" #name "\n.cfi_adjust_cfa_offset 8\n.cfi_rel_offset %" #name ", 0\n"
#define CHIKA_POP(name) "popq %" #name "\n.cfi_adjust_cfa_offset -8\n.cfi_restore %" #name "\n"
asm(CHIKA_FUNCTION(chika_switch_stack)
    CHIKA_PUSH(rbp) CHIKA_PUSH(rbx) CHIKA_PUSH(r12) CHIKA_PUSH(r13) CHIKA_PUSH(r14) CHIKA_PUSH(r15)
    "subq $8, %rsp\n.cfi_adjust_cfa_offset 8\n"
    "stmxcsr (%rsp)\n"
    "fnstcw 4(%rsp)\n"
    "movq %rsp, (%rdi)\n"
    "movq %rsi, %rsp\n"
    "ldmxcsr (%rsp)\n"
    "fldcw 4(%rsp)\n"
    "addq $8, %rsp\n.cfi_adjust_cfa_offset -8\n"
    CHIKA_POP(r15) CHIKA_POP(r14) CHIKA_POP(r13) CHIKA_POP(r12) CHIKA_POP(rbx) CHIKA_POP(rbp)
    "ret\n"
    CHIKA_END(chika_switch_stack)
    CHIKA_FUNCTION(chika_enter_stack)
    ".cfi_undefined %rip\n"
    "movq %r12, %rdi\n"
    "callq *%r13\n"
    "ud2\n"
    CHIKA_END(chika_enter_stack));
#else
#define CHIKA_PAIRS(operation)                                                                                  \
    #operation " x19, x20, [sp, #0]\n" #operation " x21, x22, [sp, #16]\n" #operation " x23, x24, [sp, #32]\n"  \
    #operation " x25, x26, [sp, #48]\n" #operation " x27, x28, [sp, #64]\n" #operation " x29, x30, [sp, #80]\n" \
    #operation " d8, d9, [sp, #96]\n" #operation " d10, d11, [sp, #112]\n" #operation " d12, d13, [sp, #128]\n" \
    #operation " d14, d15, [sp, #144]\n"
asm(CHIKA_FUNCTION(chika_switch_stack)
    "sub sp, sp, #176\n.cfi_adjust_cfa_offset 176\n"
    CHIKA_PAIRS(stp)
    ".cfi_rel_offset x29, 80\n.cfi_rel_offset x30, 88\n"
    "mrs x9, fpcr\n"
    "str x9, [sp, #160]\n"
    "mov x9, sp\n"
    "str x9, [x0]\n"
    "mov sp, x1\n"
    "ldr x9, [sp, #160]\n"
    "msr fpcr, x9\n"
    CHIKA_PAIRS(ldp)
    "add sp, sp, #176\n.cfi_adjust_cfa_offset -176\n.cfi_restore x29\n.cfi_restore x30\n"
    "ret\n"
    CHIKA_END(chika_switch_stack)
    CHIKA_FUNCTION(chika_enter_stack)
    ".cfi_undefined x30\n"
    "mov x0, x19\n"
    "blr x20\n"
    "brk #0\n"
    CHIKA_END(chika_enter_stack));
#endif
// clang-format on

namespace chika::jobs::platform {
namespace {

// What chika_switch_stack pops, as a new stack needs it. The debugger's script reads the same.
#ifdef __x86_64__
struct SavedRegisters {
    uint32_t sseModes = 0x1F80;
    uint32_t x87Modes = 0x037F;
    uint64_t r15AndR14[2]{};
    void (*function)(void*) = nullptr;  // r13
    void* argument = nullptr;           // r12
    uint64_t rbxAndRbp[2]{};
    void (*returnAddress)() = chika_enter_stack;
};
#else
struct SavedRegisters {
    void* argument = nullptr;           // x19
    void (*function)(void*) = nullptr;  // x20
    uint64_t x21ToX29[9]{};
    void (*returnAddress)() = chika_enter_stack;
    uint64_t d8ToD15[8]{};
    uint64_t modes[2]{};
};
#endif

// Includes the record, which lies in the stack's top page.
size_t WritableSize(size_t bytes) {
    const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
    return (bytes + Fiber::kRecordSize + page - 1) / page * page;
}

char* BottomOf(void* record, size_t bytes) {
    return static_cast<char*>(record) + Fiber::kRecordSize - WritableSize(bytes);
}

}  // namespace

void* Fiber::MapStack(size_t bytes) {
    const size_t size = WritableSize(bytes);
    void* mapping = mmap(nullptr, size + kGuardSize, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED) return nullptr;
    char* bottom = static_cast<char*>(mapping) + kGuardSize;
    if (mprotect(bottom, size, PROT_READ | PROT_WRITE) != 0) {
        munmap(mapping, size + kGuardSize);
        return nullptr;
    }
#ifdef MADV_NOHUGEPAGE
    madvise(bottom, size, MADV_NOHUGEPAGE);  // a huge page would make every parked job cost 2 MiB
#endif
    return bottom + size - kRecordSize;
}

void Fiber::UnmapStack(void* record, size_t bytes) {
    char* bottom = BottomOf(record, bytes);
#ifdef CHIKA_TELLS_ASAN
    if (__asan_unpoison_memory_region != nullptr) __asan_unpoison_memory_region(bottom, WritableSize(bytes));
#endif
    munmap(bottom - kGuardSize, WritableSize(bytes) + kGuardSize);
}

bool Fiber::Start(void* record, size_t bytes, void (*entry)(void*)) {
    m_entry = entry;
    m_record = record;
    m_bounds = {reinterpret_cast<uintptr_t>(BottomOf(record, bytes)), reinterpret_cast<uintptr_t>(record)};
    SavedRegisters first;
    first.function = Enter;
    first.argument = this;
    // Two words are left above it, which unwinders read as the end of the stack.
    m_handle = static_cast<char*>(record) - 16 - sizeof first;
    *static_cast<SavedRegisters*>(m_handle) = first;
#ifdef CHIKA_TELLS_TSAN
    if (__tsan_create_fiber != nullptr) m_tsanFiber = __tsan_create_fiber(0);
#endif
    return true;
}

void Fiber::Stop() {
#ifdef CHIKA_TELLS_TSAN
    if (__tsan_destroy_fiber != nullptr) __tsan_destroy_fiber(m_tsanFiber);
#endif
}

void Fiber::ShowToLeakChecker([[maybe_unused]] StackBounds stack) {
#ifdef CHIKA_TELLS_ASAN
    if (__lsan_register_root_region == nullptr) return;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __lsan_register_root_region(reinterpret_cast<const void*>(stack.low), stack.high - stack.low);
#endif
}

void Fiber::Enter(void* self) {
    Fiber& fiber = *static_cast<Fiber*>(self);
    fiber.Arrive();
    fiber.m_entry(fiber.m_record);
    std::abort();
}

void Fiber::Arrive() {
    m_exceptions.Arrive();
#ifdef CHIKA_TELLS_ASAN
    if (__sanitizer_finish_switch_fiber == nullptr) return;
    const void* bottom = nullptr;
    size_t size = 0;
    __sanitizer_finish_switch_fiber(m_fakeStack, &bottom, &size);
    m_previous->m_bounds = {reinterpret_cast<uintptr_t>(bottom), reinterpret_cast<uintptr_t>(bottom) + size};
#endif
}

void Fiber::Switch(Fiber& from, Fiber& to) noexcept {
    from.m_exceptions.Leave(to.m_exceptions);
    void* const target = to.m_handle;
#ifdef CHIKA_TELLS_ASAN
    if (__sanitizer_start_switch_fiber != nullptr) {
        to.m_previous = &from;
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        const auto* bottom = reinterpret_cast<const void*>(to.m_bounds.low);
        __sanitizer_start_switch_fiber(&from.m_fakeStack, bottom, to.m_bounds.high - to.m_bounds.low);
    }
#endif
#ifdef CHIKA_TELLS_TSAN
    if (__tsan_switch_to_fiber != nullptr) {
        from.m_tsanFiber = __tsan_get_current_fiber();
        __tsan_switch_to_fiber(to.m_tsanFiber, 0);
    }
#endif
    chika_switch_stack(&from.m_handle, target);
    from.Arrive();
}

}  // namespace chika::jobs::platform
