// The library is compiled as for ThreadSanitizer, which makes a call of every access to memory, and is linked with
// these in place of that runtime. So plain data and hints count too, and the library needs no hook.
#include "access.hpp"

#include <cstddef>
#include <utility>

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses, readability-identifier-naming)
namespace chika::jobs::simulation {
namespace {

void RangeAccess(const char* address, size_t size, Access access) {
    for (size_t offset = 0; offset < size; offset += 32) PlainAccess(address + offset, access);
}

template <class T>
bool Swap(T* word, T* expected, T value, bool isWeak) {
    AtomicAccess(word, Access::Locked);
    const bool swaps = *word == *expected && !(isWeak && FailsForNoReason());
    *expected = swaps ? std::exchange(*word, value) : *word;
    return swaps;
}

}  // namespace

// clang-format off
#define CHIKA_PLAIN(size)                                                                   \
    void __tsan_read##size(void* at) { PlainAccess(at, Access::Load); }                     \
    void __tsan_write##size(void* at) { PlainAccess(at, Access::Store); }                   \
    void __tsan_unaligned_read##size(void* at) { PlainAccess(at, Access::Load); }           \
    void __tsan_unaligned_write##size(void* at) { PlainAccess(at, Access::Store); }

#define CHIKA_UPDATE(bits, name, result)                                                    \
    uint##bits##_t __tsan_atomic##bits##_##name(uint##bits##_t* word, uint##bits##_t value, int) { \
        AtomicAccess(word, Access::Locked);                                                 \
        return std::exchange(*word, static_cast<uint##bits##_t>(result));                   \
    }

#define CHIKA_ATOMIC(bits, T)                                                               \
    T __tsan_atomic##bits##_load(const T* word, int) {                                      \
        AtomicAccess(word, Access::Load);                                                   \
        return *word;                                                                       \
    }                                                                                       \
    void __tsan_atomic##bits##_store(T* word, T value, int order) {                         \
        AtomicAccess(word, order == __ATOMIC_SEQ_CST ? Access::Locked : Access::Store);     \
        *word = value;                                                                      \
    }                                                                                       \
    CHIKA_UPDATE(bits, exchange, value)                                                     \
    CHIKA_UPDATE(bits, fetch_add, *word + value)                                            \
    CHIKA_UPDATE(bits, fetch_sub, *word - value)                                            \
    CHIKA_UPDATE(bits, fetch_or, *word | value)                                             \
    CHIKA_UPDATE(bits, fetch_and, *word & value)                                            \
    bool __tsan_atomic##bits##_compare_exchange_strong(T* word, T* expected, T value, int, int) { \
        return Swap(word, expected, value, false);                                          \
    }                                                                                       \
    bool __tsan_atomic##bits##_compare_exchange_weak(T* word, T* expected, T value, int, int) { \
        return Swap(word, expected, value, true);                                           \
    }

extern "C" {
CHIKA_PLAIN(1) CHIKA_PLAIN(2) CHIKA_PLAIN(4) CHIKA_PLAIN(8) CHIKA_PLAIN(16)
CHIKA_ATOMIC(8, uint8_t) CHIKA_ATOMIC(16, uint16_t) CHIKA_ATOMIC(32, uint32_t) CHIKA_ATOMIC(64, uint64_t)
void __tsan_read_range(void* at, size_t size) { RangeAccess(static_cast<char*>(at), size, Access::Load); }
void __tsan_write_range(void* at, size_t size) { RangeAccess(static_cast<char*>(at), size, Access::Store); }
void __tsan_vptr_update(void* at, void*) { PlainAccess(at, Access::Store); }
void __tsan_init() {}
}
// clang-format on

}  // namespace chika::jobs::simulation
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses, readability-identifier-naming)
