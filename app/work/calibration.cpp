#include "work/calibration.hpp"

#include <chrono>
#include <cmath>
#include <vector>

#include "results/summary.hpp"
#include "work/kernels.hpp"

namespace chika::bench {
namespace {

// Many short trials: a disturbance can only slow one down, so the quickest show the undisturbed speed.
double NanosecondsPerIteration(Kernel kernel, uint64_t iterations, size_t trials) {
    using Clock = std::chrono::steady_clock;
    PrepareKernel(kernel);
    std::vector<double> times(trials);
    for (double& time : times) {
        const Clock::time_point start = Clock::now();
        RunKernel(kernel, iterations);
        time = std::chrono::duration<double, std::nano>(Clock::now() - start).count();
    }
    return std::round(Quantile(times, 0.1) / static_cast<double>(iterations) * 1e5) / 1e5;
}

}  // namespace

Calibration Calibrate() {
    // Memory goes first, since filling its buffer also brings an idle processor up to speed.
    const double memoryNs = NanosecondsPerIteration(Kernel::Memory, 50'000, 64);
    return {NanosecondsPerIteration(Kernel::Compute, 100'000, 256), memoryNs};
}

bool IsPlausible(const Calibration& calibration) {
    const auto plausible = [](double time) { return time >= 0.05 && time <= 10'000; };
    return plausible(calibration.computeNs) && plausible(calibration.memoryNs);
}

}  // namespace chika::bench
