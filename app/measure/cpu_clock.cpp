#include "measure/cpu_clock.hpp"

#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <string>

namespace chika::bench {
namespace {

// What pthread_getcpuclockid returns, for a thread of which we know only the kernel's id.
clockid_t ClockOfThread(unsigned threadId) {
    constexpr unsigned kSchedulerTimeOfOneThread = 6;
    return static_cast<clockid_t>(~threadId << 3 | kSchedulerTimeOfOneThread);
}

}  // namespace

std::vector<int> OtherThreads() {
    std::vector<int> ids;
    for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
        const int id = std::stoi(thread.path().filename().string());
        if (id != gettid()) ids.push_back(id);
    }
    return ids;
}

CpuClock::CpuClock() {
    for (const int thread : OtherThreads()) m_threadClocks.push_back(ClockOfThread(thread));
}

CpuClock::Reading CpuClock::Read() const {
    const double before = NowNs();
    timespec time{};
    for (const clockid_t clock : m_threadClocks) clock_gettime(clock, &time);
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return {static_cast<double>(time.tv_sec) * 1e9 + static_cast<double>(time.tv_nsec), (before + NowNs()) / 2};
}

double NowNs() {
    static const auto origin = std::chrono::steady_clock::now();
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - origin).count();
}

}  // namespace chika::bench
