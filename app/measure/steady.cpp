#include "measure/steady.hpp"

#include <malloc.h>
#include <sched.h>

#include <atomic>
#include <climits>
#include <thread>
#include <vector>

#include "measure/cpu_clock.hpp"
#include "results/summary.hpp"
#include "work/kernels.hpp"

namespace chika::bench {
namespace {

// From when all are running, since starting a thread is not what is asked.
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

void KeepFreedMemory() {
    constexpr int kLargestInHeap = 32 << 20;  // glibc's limit
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    mallopt(M_MMAP_THRESHOLD, kLargestInHeap);
    mallopt(M_TOP_PAD, 2 * kLargestInHeap);  // or a thread's emptied heap is unmapped all the same
}

void SpreadThreads() {
    const int ownCpu = sched_getcpu();
    for (const int thread : OtherThreads()) {
        cpu_set_t allowed;
        if (sched_getaffinity(thread, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) < 2) continue;
        cpu_set_t elsewhere = allowed;
        CPU_CLR(ownCpu, &elsewhere);
        sched_setaffinity(thread, sizeof elsewhere, &elsewhere);
        sched_setaffinity(thread, sizeof allowed, &allowed);
    }
}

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

}  // namespace chika::bench
