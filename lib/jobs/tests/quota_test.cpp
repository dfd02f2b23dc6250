#include "support.hpp"

#include <unistd.h>
#include <filesystem>
#include <fstream>
#include "platform/cgroup.hpp"

namespace chika::jobs::test {
namespace {

namespace fs = std::filesystem;

class Quota : public testing::Test {
protected:
    void TearDown() override { fs::remove_all(m_root); }

    void Write(const fs::path& path, const std::string& text) {
        fs::create_directories((m_root / path).parent_path());
        std::ofstream(m_root / path) << text << '\n';
    }
    void UseVersion2(const std::string& group) {
        Write("proc/self/cgroup", "0::" + group);
        Write("proc/self/mountinfo",
              "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n30 22 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw");
    }
    void SetVersion1(const fs::path& group, int quota) {
        Write("sys/fs/cgroup/cpu,cpuacct" / group / "cpu.cfs_quota_us", std::to_string(quota));
        Write("sys/fs/cgroup/cpu,cpuacct" / group / "cpu.cfs_period_us", "100000");
    }
    [[nodiscard]] uint32_t Cpus() const { return platform::CgroupCpuQuota(m_root); }

private:
    fs::path m_root = fs::temp_directory_path() / ("chika-cgroup-" + std::to_string(getpid()));
};

TEST_F(Quota, Version2RoundsUpAndHeedsATighterParent) {
    EXPECT_EQ(Cpus(), 0U);
    UseVersion2("/game/server");
    Write("sys/fs/cgroup/game/server/cpu.max", "max 100000");
    EXPECT_EQ(Cpus(), 0U);
    Write("sys/fs/cgroup/game/server/cpu.max", "800000 100000");
    EXPECT_EQ(Cpus(), 8U);
    Write("sys/fs/cgroup/game/cpu.max", "150000 100000");
    EXPECT_EQ(Cpus(), 2U);
    Write("sys/fs/cgroup/cpu.max", "50000 100000");
    EXPECT_EQ(Cpus(), 1U);
}

TEST_F(Quota, Version1IsFoundInAContainersOwnSubtree) {
    Write("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc/inner\n0::/");
    Write("proc/self/mountinfo", "30 22 0:26 /docker/abc /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct");
    SetVersion1("inner", -1);
    EXPECT_EQ(Cpus(), 0U);
    SetVersion1("", 150000);
    EXPECT_EQ(Cpus(), 2U);
    SetVersion1("inner", 50000);
    EXPECT_EQ(Cpus(), 1U);
}

}  // namespace
}  // namespace chika::jobs::test
