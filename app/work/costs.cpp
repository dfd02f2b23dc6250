#include "work/costs.hpp"

#include <cmath>
#include <numbers>

// std::exp and std::log may round differently on each platform. These replacements use only operations that IEEE 754
// defines exactly.

namespace chika::bench {
namespace {

double PortableExp(double x) {
    const double twos = std::round(x / std::numbers::ln2);
    const double rest = x - twos * std::numbers::ln2;
    double sum = 1;
    for (int term = 10; term > 0; --term) sum = 1 + sum * (rest / term);
    return std::ldexp(sum, static_cast<int>(twos));
}

double PortableLog(double x) {
    int twos = 0;
    const double mantissa = std::frexp(x, &twos);
    const double ratio = (mantissa - 1) / (mantissa + 1);
    double sum = 0;
    for (int power = 21; power > 0; power -= 2) sum = 1.0 / power + sum * ratio * ratio;
    return 2 * ratio * sum + twos * std::numbers::ln2;
}

// Marsaglia's polar method.
double DrawNormal(Random& random) {
    for (;;) {
        const double x = 2 * random.Fraction() - 1;
        const double y = 2 * random.Fraction() - 1;
        const double square = x * x + y * y;
        if (square > 0 && square < 1) return x * std::sqrt(-2 * PortableLog(square) / square);
    }
}

}  // namespace

double DrawCost(const Work& work, Random& random) {
    switch (work.distribution) {
        case Distribution::Uniform: return work.timeNs * (1 + work.spread * (2 * random.Fraction() - 1));
        case Distribution::Lognormal:
            return work.timeNs * PortableExp(work.spread * (DrawNormal(random) - work.spread / 2));
        case Distribution::Fixed: break;
    }
    return work.timeNs;
}

}  // namespace chika::bench
