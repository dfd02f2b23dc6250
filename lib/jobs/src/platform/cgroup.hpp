#pragma once

#include <cstdint>
#include <filesystem>

namespace chika::jobs::platform {

// The tightest quota on the process's cgroup or an ancestor, v1 or v2, in CPUs rounded up; 0 if there is none.
// /proc and the mounts that it lists are looked for under `root`.
uint32_t CgroupCpuQuota(const std::filesystem::path& root);

}  // namespace chika::jobs::platform
