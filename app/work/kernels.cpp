#include "work/kernels.hpp"

#include <atomic>
#include <cmath>
#include <vector>

#include "support/platform/clocks.hpp"
#include "support/random.hpp"

namespace chika::bench {
namespace {

struct alignas(64) MemoryLine {
    uint64_t value = 1;
};

// 64 MiB, which is more than one core's share of any cache.
constexpr size_t kMemoryLines = size_t{1} << 20;

const std::vector<MemoryLine>& Memory() {
    static const std::vector<MemoryLine> memory(kMemoryLines);
    return memory;
}

// Each call continues from the result of the thread's previous call. Without this data dependency the processor would
// overlap short tasks, and an iteration would cost less than it does during calibration.
thread_local uint64_t kernelValue = 1;

// Each iteration depends on the previous one, so it takes the latency of three instructions whatever the code
// alignment.
void Compute(uint64_t iterations) {
    uint64_t value = kernelValue;
    for (uint64_t i = 0; i < iterations; ++i) value = (value ^ value >> 29) * kGoldenStep;
    kernelValue = value;
}

// Threads start far apart, so that none reads what another has just brought into a shared cache.
WORK_NOINLINE void ReadMemory(uint64_t lines) {
    static std::atomic<uint64_t> readers = 0;
    thread_local uint64_t cursor = readers++ * kGoldenStep >> 44;
    const MemoryLine* memory = Memory().data();
    const uint64_t first = cursor;
    uint64_t sum = kernelValue;
    for (uint64_t i = 0; i < lines; ++i) sum += memory[(first + i) % kMemoryLines].value;
    cursor = first + lines;
    kernelValue = sum;
}

}  // namespace

void PrepareKernel(Kernel kernel) {
    if (kernel == Kernel::Memory) Memory();
    if (kernel == Kernel::Sleep) PrepareExactSleeps();
}

uint64_t AmountFor(Kernel kernel, double timeNs, const Calibration& calibration) {
    switch (kernel) {
        case Kernel::Compute: return std::llround(timeNs / calibration.computeNs);
        case Kernel::Memory: return std::llround(timeNs / calibration.memoryNs);
        case Kernel::Sleep: break;
    }
    return std::llround(timeNs);
}

WORK_NOINLINE void RunKernel(Kernel kernel, uint64_t amount) {
    switch (kernel) {
        case Kernel::Compute: Compute(amount); break;
        case Kernel::Memory: ReadMemory(amount); break;
        case Kernel::Sleep: SleepFor(static_cast<double>(amount)); break;
    }
}

}  // namespace chika::bench
