#include "platform/cgroup.hpp"
#include "platform/futex.hpp"
#include "platform/pages.hpp"
#include "platform/threads.hpp"

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <ctime>
#include <new>

namespace chika::jobs::platform {
namespace {

// One cpu_set_t holds 1,024 CPUs, and the kernel refuses a mask that is smaller than its own.
using CpuMask = std::array<cpu_set_t, 8>;

}  // namespace

void SleepWhileZero(std::atomic<uint32_t>& word, uint32_t limitMicroseconds) {
    const timespec limit{limitMicroseconds / 1'000'000, limitMicroseconds % 1'000'000 * 1000L};
    syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, limitMicroseconds != 0 ? &limit : nullptr);
}

void WakeAddress(void* word) {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1);
}

void* MapZeroedPages(size_t bytes) {
    void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
    return pages;
}

void UnmapPages(void* pages, size_t bytes) noexcept {
    munmap(pages, bytes);
}

StackBounds ThreadStackBounds() {
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
    void* low = nullptr;
    size_t size = 0;
    pthread_attr_getstack(&attributes, &low, &size);
    pthread_attr_destroy(&attributes);
    return {reinterpret_cast<uintptr_t>(low), reinterpret_cast<uintptr_t>(low) + size};
}

std::vector<uint32_t> AllowedCpus() {
    CpuMask mask{};
    std::vector<uint32_t> cpus;
    if (sched_getaffinity(0, sizeof mask, mask.data()) != 0) return cpus;
    const auto count = static_cast<size_t>(CPU_COUNT_S(sizeof mask, mask.data()));
    for (uint32_t cpu = 0; cpus.size() < count; ++cpu) {
        if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cpus.push_back(cpu);
    }
    return cpus;
}

void PinThread(uint32_t cpu) {
    CpuMask mask{};
    CPU_SET_S(cpu, sizeof mask, mask.data());
    sched_setaffinity(0, sizeof mask, mask.data());
}

void NameThread(const std::string& name) {
    // The kernel keeps 15 bytes. Cutting the middle keeps the worker's number.
    const std::string cut = name.size() <= 15 ? name : name.substr(0, 11) + name.substr(name.size() - 4);
    pthread_setname_np(pthread_self(), cut.c_str());
}

uint32_t CpuQuota() {
    return CgroupCpuQuota("/");
}

}  // namespace chika::jobs::platform
