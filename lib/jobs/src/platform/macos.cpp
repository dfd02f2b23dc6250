#include "platform/threads.hpp"

#include <pthread.h>
#include <pthread/qos.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>

namespace chika::jobs::platform {

StackBounds ThreadStackBounds() {
    const auto high = reinterpret_cast<uintptr_t>(pthread_get_stackaddr_np(pthread_self()));
    return {high - pthread_get_stacksize_np(pthread_self()), high};
}

uint32_t AllowedCpuCount() {
    return static_cast<uint32_t>(std::max(sysconf(_SC_NPROCESSORS_ONLN), 0L));
}

// macOS binds no thread to a core.
void PinThread(uint32_t /*position*/) {}

uint32_t CurrentCpu() {
    return UINT32_MAX;
}

void MoveThreadToCpu(bool (* /*isWanted*/)(const void*, uint32_t), const void* /*argument*/) {}

void NameThread(const char* name) {
    // A longer name is refused.
    std::array<char, 64> cut{};
    std::snprintf(cut.data(), cut.size(), "%s", name);
    pthread_setname_np(cut.data());
}

// The class below this one would also throttle the thread's file reads.
void MoveThreadToBackground() {
    pthread_set_qos_class_self_np(QOS_CLASS_UTILITY, 0);
}

uint32_t CpuQuota() {
    return 0;
}

}  // namespace chika::jobs::platform
