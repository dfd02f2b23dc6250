#include "platform/pages.hpp"
#include "platform/threads.hpp"

#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>

#include <bit>

namespace chika::jobs::platform {

bool Thread::Start(void (*run)(void*), void* argument) {
    m_run = run;
    m_argument = argument;
    const auto enter = [](void* self) -> void* {
        static_cast<const Thread*>(self)->Run();
        return nullptr;
    };
    pthread_t handle{};
    if (pthread_create(&handle, nullptr, enter, this) != 0) return false;
    m_handle = std::bit_cast<uintptr_t>(handle);
    return true;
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

void UnmapPages(void* pages, size_t bytes) {
    munmap(pages, bytes);
}

}  // namespace chika::jobs::platform
