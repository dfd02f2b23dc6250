// How many wake-ups in a row it takes real threads to set a sleeping pool to work. This program replaces the futex call
// with one that holds every woken thread back until no thread can move, and counts how often that happens.
#include <chika/jobs.hpp>

#include <dlfcn.h>
#include <gtest/gtest.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>
#include <bit>
#include <condition_variable>
#include <cstdarg>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

namespace chika::jobs::test {
namespace {

constexpr uint32_t kWorkers = 32;
constexpr uint32_t kMostRounds = 5;
constexpr long kFutexWait = 128;
constexpr long kFutexWake = 129;

constinit thread_local bool t_isWorker = false;

class Rounds {
public:
    // Time limits are ignored, so that only wake-ups count.
    void Sleep(const std::atomic<uint32_t>& word, uint32_t value) {
        std::unique_lock lock(m_mutex);
        if (word != value) return;
        const auto self = m_sleepers.insert(m_sleepers.end(), {&word});
        m_changed.notify_all();
        m_changed.wait(lock, [&] { return self->isReleased || (self->isWoken && !m_holdsBack); });
        m_sleepers.erase(self);
    }

    // The system may give the waker's core to another thread for a while. This makes every wake-up that slow.
    void SlowWakersDown() { m_areWakersSlow = true; }

    void Wake(const void* word) {
        if (m_areWakersSlow && t_isWorker) std::this_thread::sleep_for(std::chrono::milliseconds(1));
        const std::lock_guard lock(m_mutex);
        for (Sleeper& sleeper : m_sleepers) sleeper.isWoken |= sleeper.word == word;
        m_changed.notify_all();
    }

    // What each job does. It lasts until the count is over.
    void Work() {
        std::unique_lock lock(m_mutex);
        ++m_atWork;
        m_changed.notify_all();
        m_changed.wait(lock, [&] { return !m_holdsBack; });
    }

    void BeginWhenAllSleep() {
        std::unique_lock lock(m_mutex);
        m_changed.wait(lock, [&] { return IsStill(kWorkers); });
        m_holdsBack = true;
    }

    struct Result {
        uint32_t rounds = 0;
        uint32_t wakeUps = 0;
    };

    // `callers` is 1 if the main thread runs one of the jobs. It has done so, or scheduled them all.
    Result CountUntilAtWork(uint32_t jobCount, uint32_t callers) {
        std::unique_lock lock(m_mutex);
        Result result;
        for (uint32_t before = UINT32_MAX; before != result.wakeUps; ++result.rounds) {
            m_changed.wait(lock, [&] { return IsStill(kWorkers + callers); });
            if (m_atWork == jobCount) break;
            before = result.wakeUps;
            for (Sleeper& sleeper : m_sleepers) {
                sleeper.isReleased = sleeper.isWoken;
                result.wakeUps += sleeper.isWoken ? 1 : 0;
            }
            m_changed.notify_all();
        }
        EXPECT_EQ(m_atWork, jobCount) << "a wake-up was lost";
        m_holdsBack = false;
        m_changed.notify_all();
        return result;
    }

private:
    struct Sleeper {
        const void* word;
        bool isWoken = false;
        bool isReleased = false;
    };

    [[nodiscard]] bool IsStill(uint32_t threads) const {
        const auto staysAsleep = [&](const Sleeper& each) { return m_holdsBack ? !each.isReleased : !each.isWoken; };
        return m_atWork + std::ranges::count_if(m_sleepers, staysAsleep) == threads;
    }

    std::mutex m_mutex;
    std::condition_variable m_changed;
    std::list<Sleeper> m_sleepers;
    uint32_t m_atWork = 0;
    bool m_holdsBack = false;
    std::atomic<bool> m_areWakersSlow = false;
};

Rounds* g_rounds = nullptr;

class WakeRounds : public testing::Test {
protected:
    WakeRounds() {
        g_rounds = &rounds;
        jobs.Initialize({.workerCount = kWorkers, .maxLowPriorityWorkers = kWorkers, .onWorkerStart = [](uint32_t) {
                             t_isWorker = true;
                         }});
        rounds.BeginWhenAllSleep();
    }
    ~WakeRounds() override {
        jobs.Shutdown();
        g_rounds = nullptr;
    }

    void Check(Rounds::Result result) {
        std::printf("%u wake-ups in a row, %u in all\n", result.rounds, result.wakeUps);
        EXPECT_LE(result.rounds, kMostRounds);
    }

    Rounds::Result Burst(uint32_t count, JobOptions options) {
        for (uint32_t i = 0; i < count; ++i) jobs.Detach(jobs.Schedule("Burst", [this] { rounds.Work(); }, options));
        return rounds.CountUntilAtWork(count, 0);
    }

    void CheckBlockingCall(const std::function<void()>& call) {
        const std::jthread counter([&] { Check(rounds.CountUntilAtWork(kWorkers + 1, 1)); });
        call();
    }

    void Fork(uint32_t leaves) {
        if (leaves == 1) return rounds.Work();
        ParallelInvoke(jobs, "Halves", [&] { Fork(leaves / 2); }, [&] { Fork(leaves - leaves / 2); });
    }

    Rounds rounds;
    JobSystem jobs;
};

TEST_F(WakeRounds, ALoop) {
    jobs.Detach(ParallelFor(jobs, kWorkers, 1, "Loop", [&](ParallelForRange) { rounds.Work(); }));
    Check(rounds.CountUntilAtWork(kWorkers, 0));
}

// A thread must not hold the loop's only entry while it wakes others, or those who look meanwhile go back to sleep.
TEST_F(WakeRounds, ALoopWhoseWakeUpsAreSlow) {
    rounds.SlowWakersDown();
    jobs.Detach(ParallelFor(jobs, kWorkers, 1, "Loop", [&](ParallelForRange) { rounds.Work(); }));
    Check(rounds.CountUntilAtWork(kWorkers, 0));
}

TEST_F(WakeRounds, ABurst) {
    Check(Burst(kWorkers, {}));
}

TEST_F(WakeRounds, AWorkerOnlyBurst) {
    Check(Burst(kWorkers, {.target = JobTarget::WorkerOnly}));
}

TEST_F(WakeRounds, AHighBurst) {
    Check(Burst(kWorkers, {.priority = JobPriority::High}));
}

TEST_F(WakeRounds, ALowBurst) {
    Check(Burst(kWorkers, {.priority = JobPriority::Low}));
}

TEST_F(WakeRounds, ParallelForAndWait) {
    CheckBlockingCall(
        [&] { ParallelForAndWait(jobs, kWorkers + 1, "Loop", [&](ParallelForRange) { rounds.Work(); }); });
}

TEST_F(WakeRounds, ATreeOfParallelInvoke) {
    CheckBlockingCall([&] { Fork(kWorkers + 1); });
}

TEST_F(WakeRounds, OneJobWakesOneWorker) {
    EXPECT_EQ(Burst(1, {}).wakeUps, 1U);
}

}  // namespace
}  // namespace chika::jobs::test

extern "C" long syscall(long number, ...) noexcept {  // NOLINT(readability-*)
    using namespace chika::jobs::test;
    std::array<long, 6> words{};
    va_list list;
    va_start(list, number);
    for (long& word : words) word = va_arg(list, long);  // NOLINT(clang-analyzer-valist.Uninitialized)
    va_end(list);
    const auto* address = std::bit_cast<const std::atomic<uint32_t>*>(words[0]);
    const long operation = number == SYS_futex && g_rounds != nullptr ? static_cast<int>(words[1]) : 0;
    if (operation == kFutexWait && t_isWorker) {
        g_rounds->Sleep(*address, static_cast<uint32_t>(words[2]));
        return 0;
    }
    if (operation == kFutexWake) g_rounds->Wake(address);
    static const auto kReal = reinterpret_cast<long (*)(long, ...)>(dlsym(RTLD_NEXT, "syscall"));
    return kReal(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
