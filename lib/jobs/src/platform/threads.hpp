#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace chika::jobs::platform {

struct StackBounds {
    uintptr_t low = 0;
    uintptr_t high = 0;
};

// Of the calling thread. Empty if the system does not say.
StackBounds ThreadStackBounds();
std::vector<uint32_t> AllowedCpus();
void PinThread(uint32_t cpu);
void NameThread(const std::string& name);

// The CPUs that the process's quota pays for, rounded up; 0 if it has none.
uint32_t CpuQuota();

}  // namespace chika::jobs::platform
