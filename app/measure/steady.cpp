#include "measure/steady.hpp"

#include <fmt/format.h>

#include <atomic>
#include <thread>
#include <vector>

#include "measure/machine.hpp"
#include "results/summary.hpp"
#include "support/platform/clocks.hpp"
#include "support/platform/system.hpp"
#include "work/kernels.hpp"

namespace chika::bench {
namespace {

// Timing begins once all threads are running, so that the cost of starting them is left out.
double TimePlainThreads(uint32_t threads, uint64_t iterations) {
    std::atomic<uint32_t> arrived = 0;
    std::atomic<uint32_t> finished = 0;
    const auto meet = [&](std::atomic<uint32_t>& count) {
        for (++count; count < threads;) std::this_thread::yield();
        return NowNs();
    };
    const auto work = [&] {
        const double start = meet(arrived);
        RunKernel(Kernel::Compute, iterations);
        return meet(finished) - start;
    };
    std::vector<std::jthread> others;
    for (uint32_t i = 1; i < threads; ++i) others.emplace_back(work);
    SpreadThreads();
    return work();
}

}  // namespace

double PlainThreadSpeedup(uint32_t threads, const Calibration& calibration) {
    const uint64_t iterations = AmountFor(Kernel::Compute, 2e6, calibration);
    const double aloneNs = TimePlainThreads(1, iterations);
    return threads * aloneNs / TimePlainThreads(threads, iterations);
}

bool HasTwoFreeCores(const Calibration& calibration) {
    constexpr double kLeastSpeedup = 1.9;
    double speedups[3];
    for (double& speedup : speedups) speedup = PlainThreadSpeedup(2, calibration);
    return Median(speedups) >= kLeastSpeedup;
}

void BusyMachineWatch::LookIfDue() {
    constexpr double kPeriodNs = 200e6;  // so that the checks take about 5% of the time
    if (NowNs() < m_nextLookNs || ThisMachine().cpus < 2) return;
    ++m_looks.turns;
    m_looks.busyTurns += HasTwoFreeCores(m_calibration) ? 0 : 1;
    m_nextLookNs = NowNs() + kPeriodNs;
}

std::string BusyMachineWatch::Warning() const {
    // A single busy reading is common even on a quiet machine.
    if (m_looks.busyTurns < 2 || !m_looks.MachineWasBusy()) return "";
    return fmt::format("a busy machine: {} of {} checks between runs did not find two free cores; close other programs",
                       m_looks.busyTurns, m_looks.turns);
}

}  // namespace chika::bench
