#include "support.hpp"

#include <pthread.h>
#include <unistd.h>
#include <filesystem>
#include <fstream>
#include <set>
#include "platform/cgroup.hpp"
#include "platform/threads.hpp"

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

TEST_F(JobsTest, TheAutomaticCountLeavesACpuForTheMainThread) {
    EXPECT_EQ(detail::AutomaticWorkerCount(64, 0), 63U);
    EXPECT_EQ(detail::AutomaticWorkerCount(64, 4), 3U);
    EXPECT_EQ(detail::AutomaticWorkerCount(64, 1), 1U);
    EXPECT_EQ(detail::AutomaticWorkerCount(3, 8), 2U);
    ASSERT_TRUE(jobs.Initialize());
    EXPECT_EQ(jobs.GetWorkerCount(), std::max(AvailableCpuCount() - 1, 1U));
}

std::vector<std::vector<uint32_t>> CpusOfWorkers(uint32_t workers, bool pin) {
    std::vector<std::vector<uint32_t>> cpus(workers);
    JobSystem jobs;
    jobs.Initialize({.workerCount = workers, .pinWorkers = pin, .onWorkerStart = [&](uint32_t worker) {
                         cpus[worker] = platform::AllowedCpus();
                     }});
    return cpus;
}

TEST(Pinning, IsOffByDefaultAndGivesEachWorkerACpuOfTheAllowedSet) {
    const std::vector<uint32_t> allowed = platform::AllowedCpus();
    EXPECT_FALSE(JobSystemCreateInfo().pinWorkers);
    EXPECT_THAT(CpusOfWorkers(2, false), testing::Each(allowed));

    std::set<uint32_t> used;
    for (const auto& cpus : CpusOfWorkers(static_cast<uint32_t>(allowed.size()), true)) {
        ASSERT_EQ(cpus.size(), 1U);
        used.insert(cpus[0]);
    }
    EXPECT_THAT(used, testing::ElementsAreArray(allowed));
    EXPECT_EQ(platform::AllowedCpus(), allowed);

    OnAnotherThread([&] {
        platform::PinThread(allowed.back());
        EXPECT_EQ(AvailableCpuCount(), 1U);
        EXPECT_THAT(CpusOfWorkers(3, true), testing::Each(std::vector{allowed.back()}));
    });
}

TEST_F(JobsTest, WorkersAreNamedAndRunTheirHooks) {
    std::vector<std::string> names(2);
    const auto start = [&](uint32_t worker) {
        char name[16] = {};
        pthread_getname_np(pthread_self(), name, sizeof name);
        names[worker] = name;
    };
    Start(2, {.threadName = "Engine", .onWorkerStart = start, .onWorkerExit = [&](uint32_t worker) {
                  names[worker] += " left";
              }});
    EXPECT_THAT(names, testing::ElementsAre("Engine 1", "Engine 2"));
    jobs.Shutdown();
    EXPECT_THAT(names, testing::ElementsAre("Engine 1 left", "Engine 2 left"));
}

}  // namespace
}  // namespace chika::jobs::test
