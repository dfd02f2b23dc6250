// Random workloads for the main thread of a simulation. Each aborts on a wrong result, and hangs on a lost wake-up.
#pragma once

#include <chika/jobs.hpp>

#include "platform/assert.hpp"
#include "queues/shuffler.hpp"

#include <cstdint>

namespace chika::jobs::simulation {

class Dice {
public:
    explicit Dice(uint64_t seed) : m_random(seed, 1) {}

    uint32_t Below(uint32_t limit) { return static_cast<uint32_t>(m_random.Below(limit)); }
    bool OneIn(uint32_t count) { return Below(count) == 0; }
    // Small ones are as likely as large ones.
    uint32_t BelowPowerOfTwo(uint32_t bits) { return Below(2U << Below(bits)); }
    Dice Fork() { return Dice(m_random.Below(UINT64_MAX)); }

private:
    detail::Shuffler m_random;
};

inline void Require(bool holds, const char* complaint) {
    if (!holds) platform::Abort(complaint);
}

// Jobs that end only once they are all running, with no help from the main thread: every worker must be woken.
void RunMeeting(JobSystem& jobs, Dice dice, uint32_t mostLowJobs);

// A tree of blocking calls, waits, graphs and locks across two systems, which may be the same.
void RunNestedCalls(JobSystem& first, JobSystem& second, Dice dice);

}  // namespace chika::jobs::simulation
