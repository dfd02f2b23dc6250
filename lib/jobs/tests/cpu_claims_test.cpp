// The scheduler on a make-believe machine with four CPUs, whose kernel starts every thread on the first one and never
// moves it unasked. The linker sends the scheduler's calls through this file.
#include "support.hpp"

#include <sched.h>

#include <set>

namespace {

constinit thread_local int t_cpu = 0;
constinit thread_local unsigned t_allowedCpus = 0b1111;

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker chooses these names
extern "C" {
int __wrap_sched_getcpu() {
    return t_cpu;
}

int __wrap_sched_getaffinity(pid_t /*thread*/, size_t size, cpu_set_t* mask) {
    CPU_ZERO_S(size, mask);
    for (int cpu = 0; cpu < 4; ++cpu) {
        if ((t_allowedCpus >> cpu & 1) != 0) CPU_SET_S(cpu, size, mask);
    }
    return 0;
}

int __wrap_sched_setaffinity(pid_t /*thread*/, size_t size, const cpu_set_t* mask) {
    unsigned allowed = 0;
    for (int cpu = 0; cpu < 4; ++cpu) allowed |= (CPU_ISSET_S(cpu, size, mask) ? 1U : 0U) << cpu;
    if (allowed == 0) return -1;
    t_allowedCpus = allowed;
    if ((allowed >> t_cpu & 1) == 0) t_cpu = std::countr_zero(allowed);
    return 0;
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace chika::jobs::test {
namespace {

class CpusOfThePool : public JobsTest {
protected:
    void StartPool(const JobSystemCreateInfo& settings = {}) {
        Start(kAutoWorkerCount, settings);
        if (jobs.GetWorkerCount() == 0) GTEST_SKIP() << "the process's quota pays for only one CPU";
    }

    // Plays frames that need every thread of the pool. Returns the CPUs of the last one, and what its threads may use.
    std::pair<std::set<int>, std::set<unsigned>> PlayFrames() {
        std::pair<std::set<int>, std::set<unsigned>> seen;
        const uint32_t threads = jobs.GetWorkerCount() + 1;
        for (int frame = 0; frame < 20; ++frame) {
            seen = {};
            std::mutex mutex;
            std::atomic<uint32_t> arrived = 0;
            const auto meet = [&] {
                ++arrived;
                while (arrived < threads) std::this_thread::yield();
                const std::lock_guard lock(mutex);
                seen.first.insert(t_cpu);
                seen.second.insert(t_allowedCpus);
            };
            std::vector<ScopedJob> all;
            while (all.size() + 1 < threads) all.emplace_back(jobs, jobs.Schedule("Meet", meet, JobTarget::WorkerOnly));
            ScopedJob(jobs, jobs.Schedule("Meet", meet, JobTarget::MainThread)).Wait();
            // The main thread never runs out of work in a wait, as when it shares its CPU with the workers.
            for (ScopedJob& job : all) {
                while (!jobs.IsComplete(job.Handle())) std::this_thread::yield();
            }
        }
        return seen;
    }

    auto PlayFramesBesideBackgroundJob() {
        Latch hasStarted;
        Latch mayEnd;
        const auto decode = [&] {
            hasStarted.CountDown();
            mayEnd.Wait();
        };
        ScopedJob job(jobs, jobs.Schedule("Decode", decode, JobTarget::Background));
        hasStarted.Wait();
        auto seen = PlayFrames();
        mayEnd.CountDown();
        job.Wait();
        return seen;
    }
};

TEST_F(CpusOfThePool, AreLeftToTheKernelUntilABackgroundThreadIsBusy) {
    StartPool();
    if (IsSkipped()) return;
    EXPECT_EQ(PlayFrames().first, std::set{0});

    const auto [cpus, allowed] = PlayFramesBesideBackgroundJob();
    EXPECT_EQ(cpus.size(), jobs.GetWorkerCount() + 1);
    EXPECT_EQ(allowed, std::set{0b1111U});
    EXPECT_EQ(t_cpu, 0);
}

TEST_F(CpusOfThePool, StayWithinWhatTheProgramAllowsEachThread) {
    StartPool({.onWorkerStart = [](uint32_t) { t_allowedCpus = 0b0001; }});
    if (IsSkipped()) return;
    const auto [cpus, allowed] = PlayFramesBesideBackgroundJob();
    EXPECT_EQ(cpus, std::set{0});
    EXPECT_EQ(allowed, (std::set{0b0001U, 0b1111U}));
}

}  // namespace
}  // namespace chika::jobs::test
