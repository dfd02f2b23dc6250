#include "support.hpp"

#include <set>
#include "platform/processor_groups.hpp"
#include "platform/threads.hpp"
#include "this_thread.hpp"

namespace chika::jobs::test {
namespace {

TEST_F(JobsTest, TheAutomaticCountLeavesACpuForTheMainThread) {
    EXPECT_EQ(detail::AutomaticWorkerCount(64, 0), 63U);
    EXPECT_EQ(detail::AutomaticWorkerCount(64, 4), 3U);
    EXPECT_EQ(detail::AutomaticWorkerCount(64, 1), 1U);
    EXPECT_EQ(detail::AutomaticWorkerCount(3, 8), 2U);
    ASSERT_TRUE(jobs.Initialize());
    EXPECT_EQ(jobs.GetWorkerCount(), std::max(AvailableCpuCount() - 1, 1U));
}

#ifndef __APPLE__
std::vector<std::vector<uint32_t>> CpusOfWorkers(uint32_t workers, bool pin) {
    std::vector<std::vector<uint32_t>> cpus(workers);
    JobSystem jobs;
    jobs.Initialize({.workerCount = workers, .pinWorkers = pin, .onWorkerStart = [&](uint32_t worker) {
                         cpus[worker] = ThisThreadsCpus();
                     }});
    return cpus;
}

TEST(Pinning, IsOffByDefaultAndGivesEachWorkerACpuOfTheAllowedSet) {
    const std::vector<uint32_t> allowed = ThisThreadsCpus();
    EXPECT_FALSE(JobSystemCreateInfo().pinWorkers);
    EXPECT_THAT(CpusOfWorkers(2, false), testing::Each(allowed));

    std::set<uint32_t> used;
    for (const auto& cpus : CpusOfWorkers(static_cast<uint32_t>(allowed.size()), true)) {
        ASSERT_EQ(cpus.size(), 1U);
        used.insert(cpus[0]);
    }
    EXPECT_THAT(used, testing::ElementsAreArray(allowed));
    EXPECT_EQ(ThisThreadsCpus(), allowed);

#ifdef __linux__
    // Only here does a new thread inherit the set of the one that starts it.
    OnAnotherThread([&] {
        platform::PinThread(static_cast<uint32_t>(allowed.size() - 1));
        EXPECT_EQ(AvailableCpuCount(), 1U);
        EXPECT_THAT(CpusOfWorkers(3, true), testing::Each(std::vector{allowed.back()}));
    });
#endif
}
#endif

TEST(Pinning, CountsRoundEveryProcessorGroup) {
    const uint64_t groups[] = {~uint64_t{0}, 0, 0b1010};
    EXPECT_EQ(platform::CountProcessors(groups), 66U);
    const auto at = [&](uint32_t position) {
        const platform::Processor processor = platform::ProcessorAt(groups, position);
        return std::pair(processor.group, processor.mask);
    };
    EXPECT_EQ(at(63), std::pair(0U, uint64_t{1} << 63));
    EXPECT_EQ(at(65), std::pair(2U, uint64_t{0b1000}));
    EXPECT_EQ(at(66), std::pair(0U, uint64_t{1}));
}

TEST_F(JobsTest, WorkersAreNamedAndRunTheirHooks) {
    std::vector<std::string> names(2);
    const auto start = [&](uint32_t worker) { names[worker] = ThisThreadsName(); };
    Start(2, {.threadName = "Engine", .onWorkerStart = start, .onWorkerExit = [&](uint32_t worker) {
                  names[worker] += " left";
              }});
    EXPECT_THAT(names, testing::ElementsAre("Engine 1", "Engine 2"));
    jobs.Shutdown();
    EXPECT_THAT(names, testing::ElementsAre("Engine 1 left", "Engine 2 left"));
}

}  // namespace
}  // namespace chika::jobs::test
