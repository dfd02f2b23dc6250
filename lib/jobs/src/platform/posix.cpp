#include "platform/pages.hpp"
#include "platform/threads.hpp"

#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <bit>

namespace chika::jobs::platform {

bool Thread::Start(void (*run)(void*), void* argument, size_t extraStack) {
    m_run = run;
    m_argument = argument;
    const auto enter = [](void* self) -> void* {
        static_cast<const Thread*>(self)->Run();
        return nullptr;
    };
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    size_t usualSize = 0;
    pthread_attr_getstacksize(&attributes, &usualSize);
    // macOS takes only whole pages, and the guard's size is a whole number of any system's.
    pthread_attr_setstacksize(&attributes, (usualSize + extraStack + kGuardSize - 1) / kGuardSize * kGuardSize);
    pthread_attr_setguardsize(&attributes, kGuardSize);
    pthread_t handle{};
    const bool isStarted = pthread_create(&handle, &attributes, enter, this) == 0;
    pthread_attr_destroy(&attributes);
    if (isStarted) m_handle = std::bit_cast<uintptr_t>(handle);
    return isStarted;
}

void Thread::Join() {
    if (m_handle != 0) pthread_join(std::bit_cast<pthread_t>(std::exchange(m_handle, 0)), nullptr);
}

bool StartDetachedThread(void* (*run)(void*), void* argument) {
    pthread_t handle{};
    return pthread_create(&handle, nullptr, run, argument) == 0 && pthread_detach(handle) == 0;
}

void YieldThread() {
    sched_yield();
}

void SpreadThread(uint32_t /*position*/) {}

void AtFork(void (*before)(), void (*inParent)(), void (*inChild)()) {
    pthread_atfork(before, inParent, inChild);
}

void* MapZeroedPages(size_t bytes) {
    void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return pages == MAP_FAILED ? nullptr : pages;
}

void* ReservePages(size_t bytes) {
    void* pages = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return pages == MAP_FAILED ? nullptr : pages;
}

bool CommitPages(void* pages, size_t bytes) {
    return mprotect(pages, bytes, PROT_READ | PROT_WRITE) == 0;
}

size_t AddressSpaceLimit() {
    rlimit limit{};
    return getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY ? limit.rlim_cur : SIZE_MAX;
}

void UnmapPages(void* pages, size_t bytes) {
    munmap(pages, bytes);
}

}  // namespace chika::jobs::platform
