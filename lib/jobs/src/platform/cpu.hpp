// What the processor offers beyond standard C++.
#pragma once

#include <chika/jobs/detail/compiler.hpp>

#include <cstdint>

#ifdef _MSC_VER
#include <intrin.h>
#endif

namespace chika::jobs::platform {

// Not the address of a local, which AddressSanitizer may keep elsewhere.
CHIKA_INLINE uintptr_t StackPointer() {
#ifdef _MSC_VER
    return reinterpret_cast<uintptr_t>(_AddressOfReturnAddress());
#elif defined(__MINGW32__)
    // For a function that asks for its frame's address, MinGW's GCC writes wrong unwind tables. An exception that
    // passed through it would then leave garbage in the floating-point registers of the code that catches it.
    return reinterpret_cast<uintptr_t>(__builtin_dwarf_cfa());
#else
    return reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
#endif
}

// On Arm, `yield` takes no time on a core with one thread, while `isb` takes about as long as x86's pause.
inline void Pause() {
#if defined(_M_X64) && defined(_MSC_VER)
    _mm_pause();
#elif defined(_MSC_VER)
    __isb(_ARM64_BARRIER_SY);
#elif defined(__x86_64__)
    __builtin_ia32_pause();
#else
    asm volatile("isb" ::: "memory");
#endif
}

// GCC deletes a call to a function that only prefetches, so this and its wrappers must be CHIKA_INLINE.
CHIKA_INLINE void PrefetchForWrite([[maybe_unused]] const void* address) {
#if defined(_M_X64) && defined(_MSC_VER)
    _m_prefetchw(address);
#elif defined(__GNUC__)
    __builtin_prefetch(address, 1);
#endif
}

CHIKA_INLINE void PrefetchForRead([[maybe_unused]] const void* address) {
#if defined(_M_X64) && defined(_MSC_VER)
    _m_prefetch(const_cast<void*>(address));
#elif defined(__GNUC__)
    __builtin_prefetch(address, 0);
#endif
}

}  // namespace chika::jobs::platform
