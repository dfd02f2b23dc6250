#include "platform/futex.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>

namespace chika::jobs::platform {
namespace {

// From linux/futex.h, which musl's headers lack.
constexpr int kFutexWaitPrivate = 128;
constexpr int kFutexWakePrivate = 129;

}  // namespace

void SleepWhileEqual(void* word, uint32_t value, uint32_t limitMicroseconds) {
    const timespec limit{limitMicroseconds / 1'000'000, limitMicroseconds % 1'000'000 * 1000L};
    syscall(SYS_futex, word, kFutexWaitPrivate, value, limitMicroseconds != 0 ? &limit : nullptr);
}

void WakeAddress(void* word) {
    syscall(SYS_futex, word, kFutexWakePrivate, 1);
}

}  // namespace chika::jobs::platform
