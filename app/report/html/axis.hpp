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
    // An axis between round numbers that are at least 10% apart, so that a change of a few percent is visible but noise
    // looks small.
    static Axis ForSmallChanges(double least, double most);
    // An axis from the least value to the greatest, without ticks. It is logarithmic if they differ by a large factor.
    static Axis ForSettings(double least, double most);

    // 0 at `least` and 1 at `most`.
    double Share(double value) const;
};

}  // namespace chika::bench
