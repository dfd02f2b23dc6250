#include "platform/cgroup.hpp"
#include "platform/threads.hpp"

#include <pthread.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>

namespace chika::jobs::platform {
namespace {

// One cpu_set_t holds 1,024 CPUs, and the kernel refuses a mask that is smaller than its own.
using CpuMask = std::array<cpu_set_t, 8>;

uint32_t ReadAffinity(CpuMask& mask) {
    if (sched_getaffinity(0, sizeof mask, mask.data()) != 0) return 0;
    return static_cast<uint32_t>(CPU_COUNT_S(sizeof mask, mask.data()));
}

}  // namespace

StackBounds ThreadStackBounds() {
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
    void* low = nullptr;
    size_t size = 0;
    pthread_attr_getstack(&attributes, &low, &size);
    pthread_attr_destroy(&attributes);
    const uintptr_t high = reinterpret_cast<uintptr_t>(low) + size;
#ifndef __GLIBC__
    // Of the first thread's stack, at whose top AT_RANDOM lies, musl gives only what is mapped so far. It can grow to
    // the limit, of which the program's arguments take at most a quarter.
    if (rlimit limit{}; getauxval(AT_RANDOM) - (high - size) < size + 4096 && getrlimit(RLIMIT_STACK, &limit) == 0)
        size = std::max<size_t>(size, std::min<rlim_t>(limit.rlim_cur, 8 << 20) / 4 * 3);
#endif
    return {high - size, high};
}

uint32_t AllowedCpuCount() {
    CpuMask mask{};
    return ReadAffinity(mask);
}

void PinThread(uint32_t position) {
    CpuMask mask{};
    const uint32_t count = ReadAffinity(mask);
    if (count == 0) return;
    uint32_t cpu = 0;
    for (uint32_t skip = position % count; !CPU_ISSET_S(cpu, sizeof mask, mask.data()) || skip-- != 0;) ++cpu;
    mask = {};
    CPU_SET_S(cpu, sizeof mask, mask.data());
    sched_setaffinity(0, sizeof mask, mask.data());
}

uint32_t CurrentCpu() {
    return static_cast<uint32_t>(sched_getcpu());
}

// The kernel moves a thread before it returns from narrowing the mask, and leaves it there when the mask is restored.
void MoveThreadToCpu(bool (*isWanted)(const void* argument, uint32_t cpu), const void* argument) {
    CpuMask allowed{};
    CpuMask wanted{};
    for (uint32_t cpu = 0, left = ReadAffinity(allowed); left > 0; ++cpu) {
        if (!CPU_ISSET_S(cpu, sizeof allowed, allowed.data())) continue;
        if (isWanted(argument, cpu)) CPU_SET_S(cpu, sizeof wanted, wanted.data());
        --left;
    }
    if (sched_setaffinity(0, sizeof wanted, wanted.data()) == 0) sched_setaffinity(0, sizeof allowed, allowed.data());
}

void NameThread(const char* name) {
    // The kernel keeps 15 bytes. Cutting the middle keeps the worker's number.
    const size_t size = std::strlen(name);
    std::array<char, 16> cut{};
    std::snprintf(cut.data(), cut.size(), "%.11s%.4s", name, name + (size > 15 ? size - 4 : size < 11 ? size : 11));
    pthread_setname_np(pthread_self(), cut.data());
}

// A nice value is not enough: the kernel does not count a core with such a thread as idle when it wakes a worker.
void MoveThreadToBackground() {
    CpuMask mask{};
    if (sched_getaffinity(getpid(), sizeof mask, mask.data()) == 0) sched_setaffinity(0, sizeof mask, mask.data());
    const sched_param none{};
    pthread_setschedparam(pthread_self(), SCHED_IDLE, &none);
}

uint32_t CpuQuota() {
    return CgroupCpuQuota("/");
}

}  // namespace chika::jobs::platform
