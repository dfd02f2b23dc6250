#pragma once

#include "results/results.hpp"

namespace chika::bench {

// Times the kernels on this thread, in about a tenth of a second.
Calibration Calibrate();

// Whether a calibration that was read from a file or a request is in a range that Calibrate could have measured.
bool IsPlausible(const Calibration& calibration);

}  // namespace chika::bench
