#pragma once

#include <chika/trace/predict.hpp>
#include <optional>

namespace chika::bench {

// What our scheduler's operations cost on this machine, in about 50 ms. Nothing if no second CPU is free to tell.
std::optional<trace::SchedulerCosts> MeasureSchedulerCosts();

}  // namespace chika::bench
