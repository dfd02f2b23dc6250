#pragma once

#include <vector>

namespace chika::bench {

struct Axis {
    double least = 0;
    double most = 1;
    bool logarithmic = false;
    std::vector<double> ticks{};

    // From zero up to a round number, or logarithmic where that would flatten the small values.
    static Axis ForMeasurements(double least, double most);
    // Between round numbers that are a tenth apart at least, so that a few percent show but noise stays small.
    static Axis ForSmallChanges(double least, double most);
    // From the least value to the greatest, and logarithmic if they multiply. It has no ticks.
    static Axis ForSettings(double least, double most);

    // 0 at `least` and 1 at `most`.
    double Share(double value) const;
};

}  // namespace chika::bench
