#include "platform/cgroup.hpp"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

namespace chika::jobs::platform {
namespace {

namespace fs = std::filesystem;

bool ListsCpu(const std::string& commaSeparated) {
    return ("," + commaSeparated + ",").find(",cpu,") != std::string::npos;
}

// Lines are "id:controllers:path", and the one for v2 has no controllers.
std::optional<fs::path> OwnGroup(const fs::path& root, bool version2) {
    std::ifstream file(root / "proc/self/cgroup");
    std::string id;
    std::string controllers;
    std::string path;
    while (std::getline(file, id, ':') && std::getline(file, controllers, ':') && std::getline(file, path)) {
        if (version2 ? controllers.empty() : ListsCpu(controllers)) return path;
    }
    return std::nullopt;
}

// No limit is "max" in v2, which reads as 0, and -1 in v1.
uint32_t QuotaOfGroup(const fs::path& folder, bool version2) {
    int64_t quota = 0;
    int64_t period = 0;
    if (version2) {
        std::ifstream(folder / "cpu.max") >> quota >> period;
    } else {
        std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
        std::ifstream(folder / "cpu.cfs_period_us") >> period;
    }
    if (quota <= 0 || period <= 0) return 0;
    return static_cast<uint32_t>(std::min<int64_t>((quota - 1) / period + 1, UINT32_MAX));
}

uint32_t Tighter(uint32_t a, uint32_t b) {
    return a == 0 || b == 0 ? std::max(a, b) : std::min(a, b);
}

// A line of mountinfo is "id parent device root mount-point options... - type source super-options".
uint32_t QuotaOfMount(const fs::path& root, const std::string& line) {
    std::istringstream stream(line);
    const std::vector<std::string> fields{std::istream_iterator<std::string>(stream), {}};
    const auto dash = std::find(fields.begin(), fields.end(), "-");
    if (dash - fields.begin() < 5 || fields.end() - dash < 4) return 0;
    const bool version2 = dash[1] == "cgroup2";
    if (!version2 && !(dash[1] == "cgroup" && ListsCpu(dash[3]))) return 0;
    const auto group = OwnGroup(root, version2);
    if (!group) return 0;

    fs::path folder = root / fs::path(fields[4]).relative_path();
    uint32_t tightest = QuotaOfGroup(folder, version2);
    // A container mounts only its own subtree, whose root is field 3.
    for (const fs::path& part : group->lexically_relative(fields[3])) {
        if (part == "..") break;
        folder /= part;
        tightest = Tighter(tightest, QuotaOfGroup(folder, version2));
    }
    return tightest;
}

}  // namespace

uint32_t CgroupCpuQuota(const std::filesystem::path& root) {
    uint32_t tightest = 0;
    std::ifstream mounts(root / "proc/self/mountinfo");
    for (std::string line; std::getline(mounts, line);) {
        if (line.find(" - cgroup") != std::string::npos) tightest = Tighter(tightest, QuotaOfMount(root, line));
    }
    return tightest;
}

}  // namespace chika::jobs::platform
