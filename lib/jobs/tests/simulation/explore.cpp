#include "explore.hpp"

#include "../stress/program.hpp"
#include "system/lifecycle.hpp"
#include "system/runtime_holder.hpp"
#include "workloads.hpp"

#include <cstdio>
#include <cstdlib>

namespace chika::jobs::simulation {
namespace {

constexpr uint32_t kWorkloadsPerSeed = 12;
constexpr double kHangNanoseconds = 60e9;

// With tiny deques, counts that are about to wrap, and short searches. Gives the most Low jobs that run at once.
uint32_t StartAtRandom(JobSystem& jobs, Dice& dice) {
    JobSystemCreateInfo settings{.workerCount = dice.OneIn(16) ? 0 : 1 + dice.BelowPowerOfTwo(dice.OneIn(8) ? 6 : 3)};
    settings.jobCapacity = 1023 + dice.Below(2);
    settings.stackSize = size_t{64} << 10;
    settings.maxLowPriorityWorkers = dice.OneIn(2) ? kMaximumWorkerCount : 1 + dice.Below(4);
    settings.maxBackgroundThreads = 1 + dice.Below(3);
    settings.onPoolFull = [](std::string_view, uint32_t) {};
    settings.onUnhandledReason = [](std::string_view, std::string_view) {};
    if (dice.OneIn(12)) settings.shuffleSeed = 1 + dice.Below(1000);
    const detail::Tuning tuning{.dequeCapacity = 2U << dice.Below(8),
                                .firstQueuePosition = UINT32_MAX - dice.Below(100),
                                .firstGeneration = UINT32_MAX - dice.Below(20),
                                .searchMicroseconds = dice.OneIn(2) ? 0 : dice.BelowPowerOfTwo(6),
                                .leastDeadEdgesToSweep = 1};
    Require(detail::Start(detail::Access::HolderOf(jobs), settings, tuning), "Initialize failed");
    return settings.maxLowPriorityWorkers;
}

void RunRandomProgram(JobSystem& jobs, Dice dice) {
    const test::Program program =
        test::MakeProgram([&](uint32_t limit) { return dice.Below(limit); }, 1U << dice.Below(5), true);
    const std::string difference = test::RunAndCompare(jobs, program);
    Require(difference.empty(), difference.c_str());
}

struct Systems {
    JobSystem jobs;
    JobSystem other;
};

void ReportHang(void* address) {
    Sleep(kHangNanoseconds);
    const auto& [jobs, other] = *static_cast<Systems*>(address);
    std::printf("hang, with %u and %u workers:\n%s\n%s\n", jobs.GetWorkerCount(), other.GetWorkerCount(),
                jobs.DescribeWaits().c_str(), other.DescribeWaits().c_str());
    std::fflush(stdout);
    std::_Exit(kHangExitCode);
}

void RunWorkloads(void* address) {
    Dice& dice = *static_cast<Dice*>(address);
    Systems systems;
    auto& [jobs, other] = systems;
    platform::Thread watchdog;
    Require(watchdog.Start(ReportHang, &systems), "a thread could not be started");
    const uint32_t mostLowJobs = StartAtRandom(jobs, dice);
    for (uint32_t count = 0; count < kWorkloadsPerSeed; ++count) {
        if (dice.OneIn(6)) other.IsInitialized() ? other.Shutdown() : static_cast<void>(StartAtRandom(other, dice));
        switch (dice.Below(3)) {
            case 0: RunRandomProgram(jobs, dice.Fork()); break;
            case 1: RunMeeting(jobs, dice.Fork(), mostLowJobs); break;
            default: RunNestedCalls(jobs, other.IsInitialized() ? other : jobs, dice.Fork());
        }
    }
    const auto policy = dice.OneIn(2) ? JobShutdownPolicy::Drain : JobShutdownPolicy::CancelPending;
    const char* complaint = test::OverloadAndShutDown(jobs, policy, dice.BelowPowerOfTwo(8));
    Require(complaint == nullptr, complaint);
}

}  // namespace

void Explore(uint64_t seed, Fault fault) {
    Dice dice(seed);
    Settings settings{.cpus = dice.OneIn(4) ? 1U : 1024U, .seed = seed, .fault = fault};
    settings.costs.wakeDelay = 100 + dice.BelowPowerOfTwo(16);
    settings.costs.wakeCall = dice.BelowPowerOfTwo(12);
    Simulate(settings, RunWorkloads, &dice);
}

}  // namespace chika::jobs::simulation
