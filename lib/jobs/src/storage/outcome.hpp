// How a job ended is a WaitResult that is Completed, Failed or Cancelled. In a job's words it takes two bits.
#pragma once

#include <chika/jobs/job_result.hpp>

#include <cstdint>

namespace chika::jobs::detail {

// Several outcomes are gathered by or-ing their bits together.
constexpr uint32_t OutcomeBits(WaitResult outcome) {
    return static_cast<uint32_t>(outcome);
}
static_assert(OutcomeBits(WaitResult::Failed) == 1 && OutcomeBits(WaitResult::Cancelled) == 2);

// A failure outranks a cancellation, which outranks success.
constexpr WaitResult WorstOutcome(uint32_t bits) {
    return (bits & 1) != 0 ? WaitResult::Failed : static_cast<WaitResult>(bits & 2);
}
constexpr WaitResult Worse(WaitResult a, WaitResult b) {
    return WorstOutcome(OutcomeBits(a) | OutcomeBits(b));
}

}  // namespace chika::jobs::detail
