#pragma once

#include <chika/trace/predict.hpp>
#include <optional>

namespace chika::bench {

// Measures the cost of the scheduler's operations on this machine, in about 50 ms. Returns nullopt unless two CPUs are
// free.
std::optional<trace::SchedulerCosts> MeasureSchedulerCosts();

}  // namespace chika::bench
