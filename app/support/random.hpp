// Hashing and random numbers that are the same on every platform, which <random>'s distributions are not.
#pragma once

#include <cstdint>
#include <string_view>

namespace chika::bench {

inline constexpr uint64_t kGoldenStep = 0x9e3779b97f4a7c15;

// SplitMix64's finaliser.
constexpr uint64_t Mix(uint64_t value) {
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
}

constexpr uint64_t HashText(uint64_t seed, std::string_view text) {
    for (const char letter : text) seed = (seed ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
    return Mix(seed + kGoldenStep);
}

class Random {
public:
    explicit constexpr Random(uint64_t seed) : m_state(Mix(seed)) {}

    constexpr uint64_t Next() { return Mix(m_state += kGoldenStep); }
    constexpr uint32_t Below(uint32_t bound) { return static_cast<uint32_t>((Next() >> 32) * bound >> 32); }
    // In [0, 1).
    constexpr double Fraction() { return static_cast<double>(Next() >> 11) * 0x1p-53; }

private:
    uint64_t m_state;
};

}  // namespace chika::bench
