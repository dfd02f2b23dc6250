#include <fmt/format.h>
#include <malloc.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <climits>
#include <filesystem>
#include <fstream>
#include <thread>

#include "support/platform/clocks.hpp"
#include "support/platform/system.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

std::vector<int> OtherThreads() {
    std::vector<int> ids;
    for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
        const int id = std::stoi(thread.path().filename().string());
        if (id != gettid()) ids.push_back(id);
    }
    return ids;
}

bool IsAnsiTerminal(int descriptor) {
    const char* terminal = std::getenv("TERM");
    return isatty(descriptor) != 0 && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

// What pthread_getcpuclockid returns, for a thread of which we know only the kernel's id.
clockid_t ClockOfThread(unsigned threadId) {
    constexpr unsigned kSchedulerTimeOfOneThread = 6;
    return static_cast<clockid_t>(~threadId << 3 | kSchedulerTimeOfOneThread);
}

utsname Uname() {
    utsname system{};
    uname(&system);
    return system;
}

}  // namespace

// Linux adds up to 50 us to each sleep unless told otherwise. Threads started later inherit this.
void PrepareExactSleeps() {
    prctl(PR_SET_TIMERSLACK, 1);
}

void SleepFor(double nanoseconds) {
    std::this_thread::sleep_for(std::chrono::duration<double, std::nano>(nanoseconds));
}

double CpuClock::TickNs() {
    return 0;
}

CpuClock::CpuClock() : m_otherThreads(OtherThreads()) {}

// Linux adds the time of a thread that is running on another CPU only at a timer tick, or when its own clock is read.
CpuClock::Reading CpuClock::Read() const {
    const double before = NowNs();
    timespec time{};
    for (const int thread : m_otherThreads) clock_gettime(ClockOfThread(thread), &time);
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return {static_cast<double>(time.tv_sec) * 1e9 + static_cast<double>(time.tv_nsec), (before + NowNs()) / 2};
}

void PrepareStandardStreams() {}

bool ErrorsGoToTerminal() {
    return IsAnsiTerminal(STDERR_FILENO);
}

bool OutputGoesToTerminal() {
    return IsAnsiTerminal(STDOUT_FILENO);
}

void RunOnlyWhenIdle() {
    const sched_param none{};
    sched_setscheduler(0, SCHED_IDLE, &none);
}

int OwnProcessId() {
    return getpid();
}

bool IsWritable(const std::string& path) {
    return access(path.c_str(), W_OK) == 0;
}

bool IsDevice(const std::string& path) {
    std::error_code missing;
    return std::filesystem::is_other(path, missing);
}

std::string MakeTemporaryFolder() {
    std::string path = std::filesystem::absolute(std::filesystem::temp_directory_path() / "chikajobs-XXXXXX");
    if (mkdtemp(path.data()) == nullptr) throw std::system_error(errno, std::generic_category(), path);
    return path;
}

void RemoveEntry(const char* path) {
    if (unlink(path) != 0) rmdir(path);
}

std::string ProcessorName() {
    std::ifstream processors("/proc/cpuinfo");
    for (std::string line; std::getline(processors, line);) {
        if (line.starts_with("model name")) return std::string(Trim(std::string_view(line).substr(line.find(':') + 1)));
    }
    return Uname().machine;
}

std::string SystemName() {
    const utsname system = Uname();
    return fmt::format("{} {} {}", system.sysname, system.release, system.machine);
}

void KeepFreedMemory() {
    constexpr int kLargestInHeap = 32 << 20;  // glibc's limit
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    mallopt(M_MMAP_THRESHOLD, kLargestInHeap);
    mallopt(M_TOP_PAD, 2 * kLargestInHeap);  // otherwise glibc still unmaps a thread's heap once it is empty
}

void SpreadThreads() {
    const int ownCpu = sched_getcpu();
    for (const int thread : OtherThreads()) {
        cpu_set_t allowed;
        if (sched_getaffinity(thread, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) < 2) continue;
        cpu_set_t elsewhere = allowed;
        CPU_CLR(ownCpu, &elsewhere);
        sched_setaffinity(thread, sizeof elsewhere, &elsewhere);
        sched_setaffinity(thread, sizeof allowed, &allowed);
    }
}

}  // namespace chika::bench
