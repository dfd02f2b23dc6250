// The profiler as a guest in a process that sleeps, forks, exits and unloads code.
#include "scripted_capture.hpp"

#include <dlfcn.h>
#include <gmock/gmock.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <sstream>
#include <thread>

namespace {
std::atomic<int64_t> g_asleepNs{0};
}

// While a machine sleeps the processor's counter goes on and CLOCK_MONOTONIC does not.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int clock_gettime(clockid_t clock, timespec* time) {
    const auto result = static_cast<int>(syscall(SYS_clock_gettime, clock, time));
    if (clock != CLOCK_MONOTONIC) return result;
    const int64_t ns = time->tv_sec * 1'000'000'000 + time->tv_nsec - g_asleepNs;
    *time = {ns / 1'000'000'000, ns % 1'000'000'000};
    return result;
}

namespace chika::profiler {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

void SuspendTheMachine() {
    const auto start = Clock::now();
    usleep(400'000);
    g_asleepNs += std::chrono::nanoseconds(Clock::now() - start).count();
}

std::string TraceText() {
    std::ostringstream text;
    EXPECT_TRUE(TryWriteTrace(Snapshot(), text));
    return text.str();
}

// Keeps all of the profiler's locks in use.
std::thread RecordUntil(const std::atomic<bool>& done) {
    return std::thread([&done] {
        for (int round = 0; !done; ++round) {
            CHIKA_SCOPE("Scope " + std::to_string(round % 50'000));
            std::thread([] { SetThreadName("Brief"); }).join();
            static_cast<void>(Snapshot());
        }
    });
}

TEST(HostProcess, TimesFollowTheSteadyClockAcrossSleepsBeforeAndDuringACapture) {
    SetThreadName("Main");
    SuspendTheMachine();
    const auto outerStart = Clock::now();
    StartCapture({.eventsPerThread = 8, .cpuTime = false});
    FrameMark();
    const auto innerStart = Clock::now();
    usleep(20'000);
    SuspendTheMachine();
    usleep(20'000);
    const auto inner = Clock::now() - innerStart;
    FrameMark();
    const CaptureSnapshot snapshot = Snapshot();
    const auto outer = Clock::now() - outerStart;

    const std::vector<detail::Event> events = detail::EventsByThread(snapshot).at(0);
    ASSERT_EQ(events.size(), 2U);
    EXPECT_GT(std::chrono::nanoseconds(events[1].timeNs - events[0].timeNs), inner * 0.95);
    EXPECT_LT(std::chrono::nanoseconds(snapshot.durationNs), outer * 1.05);
}

TEST(HostProcess, AChildOfForkRecordsWhateverOtherThreadsWereDoing) {
    StartCapture({.eventsPerThread = 64, .ring = true});
    std::atomic<bool> done{false};
    std::thread other = RecordUntil(done);
    for (int round = 0; round < 100; ++round) {
        const pid_t child = fork();
        if (child == 0) {
            alarm(60);
            StartCapture({.eventsPerThread = 64});
            std::thread([] { CHIKA_SCOPE("In the child"); }).join();
            _exit(TraceText().find("In the child") == std::string::npos ? 1 : 0);
        }
        int status = -1;
        waitpid(child, &status, 0);
        EXPECT_EQ(status, 0);
        if (status != 0) break;
    }
    done = true;
    other.join();
}

TEST(HostProcess, ExitKeepsItsStatusWhileThreadsAndDestructorsRecord) {
    const auto exitWhileRecording = [] {
        static const std::atomic<bool> never{false};
        std::atexit([] { CHIKA_SCOPE(TraceText().substr(0, 5)); });
        StartCapture({.eventsPerThread = 64, .ring = true});
        RecordUntil(never).detach();
        CHIKA_SCOPE("Exiting");
        std::exit(7);
    };
    EXPECT_EXIT(exitWhileRecording(), testing::ExitedWithCode(7), "");
}

TEST(HostProcess, AModuleThatRecordedIsUnloadedAndItsNamesStay) {
    StartCapture({.eventsPerThread = 64});
    void* module = dlopen(CHIKA_GAME_MODULE, RTLD_NOW | RTLD_LOCAL);
    ASSERT_NE(module, nullptr) << dlerror();
    reinterpret_cast<void (*)()>(dlsym(module, "Tick"))();
    dlclose(module);
#ifdef __GLIBC__  // musl never unloads
    EXPECT_EQ(dlopen(CHIKA_GAME_MODULE, RTLD_NOW | RTLD_NOLOAD), nullptr);
#endif
    for (const std::string what : {"scope", "plot", "note", "data", "lock", "thread"}) {
        EXPECT_THAT(TraceText(), testing::HasSubstr("Module " + what));
    }
}

}  // namespace
}  // namespace chika::profiler
