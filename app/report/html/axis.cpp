#include "report/html/axis.hpp"

#include <algorithm>
#include <cmath>

namespace chika::bench {
namespace {

constexpr double kSmallest = 1e-6;
constexpr double kMostSteps = 6;

// The least of 1, 2, 5, 10, 20 and so on that is not below `value`.
double RoundUp(double value) {
    const double decade = std::pow(10, std::floor(std::log10(value)));
    for (const double factor : {1, 2, 5}) {
        if (value <= factor * decade) return factor * decade;
    }
    return 10 * decade;
}

}  // namespace

Axis Axis::ForMeasurements(double least, double most) {
    constexpr double kWidestLinear = 30;
    Axis axis;
    axis.logarithmic = least >= kSmallest && most > kWidestLinear * least;
    const double step = RoundUp(std::max(most, kSmallest) / kMostSteps);
    axis.ticks = {axis.logarithmic ? std::pow(10, std::floor(std::log10(least))) : 0};
    do {
        axis.ticks.push_back(axis.logarithmic ? axis.ticks.back() * 10 : axis.ticks.back() + step);
    } while (axis.ticks.back() < most);
    axis.least = axis.ticks.front();
    axis.most = axis.ticks.back();
    return axis;
}

Axis Axis::ForSmallChanges(double least, double most) {
    const double step = RoundUp(std::max({most - least, most / 10, kSmallest}) / kMostSteps);
    Axis axis{.least = std::floor(std::min(least, most * 0.9) / step) * step};
    axis.ticks = {axis.least};
    do {
        axis.ticks.push_back(axis.ticks.back() + step);
    } while (axis.ticks.back() < most);
    axis.most = axis.ticks.back();
    return axis;
}

Axis Axis::ForSettings(double least, double most) {
    constexpr double kWidestLinear = 8;
    return {least, most, least > 0 && most > kWidestLinear * least};
}

double Axis::Share(double value) const {
    if (most <= least) return 0.5;
    value = std::clamp(value, least, most);
    return logarithmic ? std::log(value / least) / std::log(most / least) : (value - least) / (most - least);
}

}  // namespace chika::bench
