// A lower bound for the time of a parallel loop: each thread spins on a flag, and then runs an equal share of the
// items.
#include <atomic>
#include <thread>
#include <vector>

#include "engines/registry.hpp"

namespace chika::bench {
namespace {

class FloorMicro final : public Micro {
public:
    FloorMicro(const ShapeTasks& tasks, uint32_t threads) : m_tasks(tasks), m_finished(threads) {
        for (uint32_t thread = 1; thread < threads; ++thread) m_others.emplace_back([this, thread] { Serve(thread); });
    }
    ~FloorMicro() override { m_started.run = kStop; }

    void Host(const std::function<void()>& measure) override { measure(); }

    void Run() override {
        m_started.run.store(++m_runs, std::memory_order_release);
        RunShare(0);
        for (size_t thread = 1; thread < m_finished.size(); ++thread) Await(m_finished[thread], m_runs);
    }

    void FinishLoneJob() override {}

private:
    static constexpr uint64_t kStop = UINT64_MAX;

    struct alignas(128) Flag {
        std::atomic<uint64_t> run = 0;
    };

    // Spins until the flag reaches `run`. It starts to yield only after a wait so long that there must be more threads
    // than processors.
    static uint64_t Await(const Flag& flag, uint64_t run) {
        constexpr uint64_t kSpins = 1 << 16;
        for (uint64_t spins = 0;; ++spins) {
            if (const uint64_t seen = flag.run.load(std::memory_order_acquire); seen >= run) return seen;
            if (spins > kSpins) std::this_thread::yield();
        }
    }

    void Serve(uint32_t thread) {
        for (uint64_t run = 1; Await(m_started, run) != kStop; ++run) {
            RunShare(thread);
            m_finished[thread].run.store(run, std::memory_order_release);
        }
    }

    void RunShare(uint32_t thread) const {
        const auto threads = static_cast<uint32_t>(m_finished.size());
        const uint32_t count = m_tasks.GetShape().tasks;
        m_tasks(ShareStart(count, thread, threads), ShareStart(count, thread + 1, threads));
    }

    const ShapeTasks& m_tasks;
    std::vector<Flag> m_finished;  // for each thread
    Flag m_started;
    uint64_t m_runs = 0;
    std::vector<std::jthread> m_others;
};

}  // namespace

std::unique_ptr<Micro> MakeFloorMicro(const ShapeTasks& tasks, uint32_t threads) {
    return std::make_unique<FloorMicro>(tasks, threads);
}

}  // namespace chika::bench
