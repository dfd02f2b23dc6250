#pragma once

#include <cstdint>

namespace chika::jobs::detail {

// In rising order of precedence.
enum class Outcome : uint8_t { Completed, Cancelled, Failed };

// Outcomes are gathered by or-ing these two bits.
constexpr uint32_t OutcomeBits(Outcome outcome) {
    return static_cast<uint32_t>(outcome);
}
constexpr Outcome WorstOutcome(uint32_t bits) {
    return (bits & 2) != 0 ? Outcome::Failed : static_cast<Outcome>(bits & 1);
}

}  // namespace chika::jobs::detail
