#pragma once

#include <ctime>
#include <vector>

namespace chika::bench {

// The CPU time of this process, exact even over a millisecond. The process's own clock is not: Linux adds the time of
// a thread that is running on another CPU only at a timer tick, or when that thread's clock is read.
class CpuClock {
public:
    struct Reading {
        double cpuNs;
        double wallNs;
    };

    // Make it after the threads have started. Later ones count too, but only to the tick.
    CpuClock();
    Reading Read() const;

private:
    std::vector<clockid_t> m_threadClocks;
};

// The kernel's ids of this process's threads, but for the calling one.
std::vector<int> OtherThreads();

// A steady clock, in nanoseconds since the first call.
double NowNs();

}  // namespace chika::bench
