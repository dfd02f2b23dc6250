#pragma once

#include "results/results.hpp"

namespace chika::bench {

// Times the kernels on this thread, in about a tenth of a second.
Calibration Calibrate();

// Whether a calibration that came from outside could be one of ours.
bool IsPlausible(const Calibration& calibration);

}  // namespace chika::bench
