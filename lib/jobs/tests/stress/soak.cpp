// usage: jobs_soak SECONDS SEED
// Random programs and overload at 1 to 32 workers, with injected delays and tiny capacities. Exits 1 on a hang, a lost
// or repeated job, or memory that keeps growing.
#include "job/access.hpp"
#include "program.hpp"
#include "system/lifecycle.hpp"

#include <malloc.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <random>
#include <thread>

namespace chika::jobs {
namespace {

std::atomic<uint32_t> g_delayMask = UINT32_MAX;

}  // namespace

void detail::MaybeDelay() {
    static constinit thread_local uint32_t state = 0;
    if (state == 0) state = static_cast<uint32_t>(gettid()) * 2654435761U | 1;
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    if ((state & g_delayMask.load(std::memory_order_relaxed)) != 0) return;
    if (state >> 28 == 0) {
        std::this_thread::sleep_for(std::chrono::microseconds(1));
    } else {
        for (uint32_t spins = state >> 24; spins > 0; --spins) platform::Pause();
    }
}

namespace test {
namespace {

constexpr unsigned kHangSeconds = 120;
constexpr uint32_t kProgramsPerRound = 12;
constexpr size_t kAllowedGrowth = size_t{8} << 20;

[[noreturn]] void Fail(const std::string& what) {
    std::printf("\nFAILED: %s\n", what.c_str());
    std::fflush(stdout);
    std::_Exit(1);
}

size_t ResidentBytes() {
    malloc_trim(0);
    size_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * static_cast<size_t>(sysconf(_SC_PAGESIZE));
}

uint64_t RunRound(JobSystem& jobs, uint64_t seed) {
    std::mt19937_64 random(seed);
    const std::function<uint32_t(uint32_t)> pick = [&](uint32_t n) { return static_cast<uint32_t>(random() % n); };
    std::vector<Program> programs(kProgramsPerRound);
    JobSystemCreateInfo settings{.workerCount = 1 + pick(1U << pick(6)), .jobCapacity = pick(4) == 0 ? 1024U : 1U};
    for (Program& program : programs) {
        program = MakeProgram(pick, 1U << pick(6), true);
        settings.jobCapacity = std::max(settings.jobCapacity, SlotsNeeded(program));
    }
    settings.stackSize = size_t{64} << 10;
    settings.maxLowPriorityWorkers = 1 + pick(4);
    settings.onPoolFull = [](std::string_view, uint32_t) {};
    settings.onUnhandledReason = [](std::string_view, std::string_view) {};
    const detail::Tuning tuning{.dequeCapacity = 2U << pick(4),
                                .firstQueuePosition = UINT32_MAX - pick(100),
                                .firstGeneration = UINT32_MAX - pick(20),
                                .searchMicroseconds = pick(2) * pick(30)};
    g_delayMask = (16U << pick(8)) - 1;
    if (!detail::Start(detail::Access::HolderOf(jobs), settings, tuning)) Fail("Initialize failed");
    for (const Program& program : programs) {
        const std::string difference = RunAndCompare(jobs, program);
        if (!difference.empty()) Fail(difference);
    }
    const auto policy = pick(2) == 0 ? JobShutdownPolicy::Drain : JobShutdownPolicy::CancelPending;
    if (const char* complaint = OverloadAndShutDown(jobs, policy, 300)) Fail(complaint);
    return jobs.GetStatistics().submittedJobs;
}

// One system that never restarts, so that a leak inside a runtime shows too.
void AgeLongLivedSystem(JobSystem& jobs, uint64_t seed) {
    std::mt19937_64 random(seed);
    const std::string difference =
        RunAndCompare(jobs, MakeProgram([&](uint32_t n) { return static_cast<uint32_t>(random() % n); }, 8, true));
    if (!difference.empty()) Fail(difference);
}

int Soak(std::chrono::seconds duration, uint64_t firstSeed) {
    const auto start = std::chrono::steady_clock::now();
    const auto elapsed = [&] { return std::chrono::steady_clock::now() - start; };
    JobSystem longLived;
    longLived.Initialize({.workerCount = 3, .jobCapacity = 1024, .stackSize = size_t{64} << 10});
    JobSystem jobs;
    uint64_t jobCount = 0;
    uint64_t seed = firstSeed;
    size_t warmBytes = 0;
    for (; elapsed() < duration; ++seed) {
        // After a hang, the last line names the seed with which to start again.
        std::printf("\rround with seed %llu", static_cast<unsigned long long>(seed));
        std::fflush(stdout);
        alarm(kHangSeconds);
        jobCount += RunRound(jobs, seed);
        AgeLongLivedSystem(longLived, seed);
        if (warmBytes == 0 && elapsed() * 4 >= duration) warmBytes = ResidentBytes();
    }
    const size_t endBytes = ResidentBytes();
    std::printf("\n%llu rounds, %llu jobs; resident %zu KiB after a quarter of the time and %zu KiB at the end\n",
                static_cast<unsigned long long>(seed - firstSeed), static_cast<unsigned long long>(jobCount),
                warmBytes >> 10, endBytes >> 10);
    if (endBytes > warmBytes + kAllowedGrowth) Fail("memory grew");
    return 0;
}

}  // namespace
}  // namespace test
}  // namespace chika::jobs

int main(int argc, char** argv) {
    if (argc != 3) {
        std::fputs("usage: jobs_soak SECONDS SEED\n", stderr);
        return 2;
    }
    // An abort leaves a core that shows where the threads were.
    std::signal(SIGALRM, [](int) { std::abort(); });
    return chika::jobs::test::Soak(std::chrono::seconds(std::stol(argv[1])), std::stoull(argv[2]));
}
