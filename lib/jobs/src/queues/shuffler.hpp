#pragma once

#include <cstdint>
#include <numeric>

namespace chika::jobs::detail {

// The random choices of `shuffleSeed`, the same on every platform.
class Shuffler {
public:
    // Streams of one seed are independent. With a seed of 0 it is off.
    Shuffler(uint64_t seed, uint64_t stream) : m_isOn(seed != 0), m_state(Mix(Mix(seed) + stream)) {}

    [[nodiscard]] bool IsOn() const { return m_isOn; }
    uint64_t Below(uint64_t limit) { return Mix(m_state += 0x9E3779B97F4A7C15) % limit; }

    // Where the permutation of 0 to count - 1 that `key` names sends `index`.
    static uint32_t Permute(uint32_t index, uint32_t count, uint64_t key) {
        uint64_t step = 1 + Mix(key) % count;
        while (std::gcd(step, uint64_t{count}) != 1) ++step;
        return static_cast<uint32_t>((index * step + Mix(~key) % count) % count);
    }

private:
    static uint64_t Mix(uint64_t bits) {
        for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93;
        return bits ^ bits >> 32;
    }

    bool m_isOn;
    uint64_t m_state;
};

}  // namespace chika::jobs::detail
