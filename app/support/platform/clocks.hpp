#pragma once

#include <chrono>
#include <vector>

namespace chika::bench {

// A steady clock, in nanoseconds since the first call.
inline double NowNs() {
    static const auto origin = std::chrono::steady_clock::now();
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - origin).count();
}

// Call before starting the threads that will sleep, so that they oversleep as little as the system allows.
void PrepareExactSleeps();
void SleepFor(double nanoseconds);

// The CPU time of this process.
class CpuClock {
public:
    struct Reading {
        double cpuNs;
        double wallNs;
    };

    // Returns the clock's resolution, or 0 if it is precise enough to time a single millisecond.
    static double TickNs();

    // Construct the clock after the threads have started. Threads that start later are counted too, but only with the
    // resolution of the system's timer tick.
    CpuClock();
    Reading Read() const;

private:
    std::vector<int> m_otherThreads;
};

}  // namespace chika::bench
