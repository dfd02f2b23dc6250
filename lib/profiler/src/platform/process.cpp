#include "platform/process.hpp"

#ifndef _WIN32
#include <pthread.h>
#include <sys/resource.h>

#include <ctime>
#endif

namespace chika::profiler::detail {

#ifdef __linux__
// The times in getrusage are only as fresh as the kernel's last tick.
int64_t ThreadCpuNs() noexcept {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return int64_t{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
}

int64_t VoluntarySwitches() noexcept {
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}
#else
int64_t ThreadCpuNs() noexcept {
    return 0;
}

int64_t VoluntarySwitches() noexcept {
    return 0;
}
#endif

#ifdef _WIN32
void CallAroundFork(void (*)(), void (*)(), void (*)()) {}
#else
void CallAroundFork(void (*before)(), void (*inParent)(), void (*inChild)()) {
    pthread_atfork(before, inParent, inChild);
}
#endif

}  // namespace chika::profiler::detail
