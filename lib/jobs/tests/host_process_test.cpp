// What the process around the library may do. Each death test runs in a process of its own.
#include "support.hpp"

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

namespace chika::jobs::test {
namespace {

TEST_F(JobsTest, AModuleWhoseJobsHaveEndedCanBeUnloaded) {
    Start(1);
    void* module = dlopen(CHIKA_GAME_MODULE, RTLD_NOW | RTLD_LOCAL);
    ASSERT_NE(module, nullptr) << dlerror();
    EXPECT_EQ(reinterpret_cast<int (*)(JobSystem&)>(dlsym(module, "Tick"))(jobs), 8);
    dlclose(module);
#ifdef __GLIBC__  // musl unloads nothing
    EXPECT_EQ(dlopen(CHIKA_GAME_MODULE, RTLD_NOW | RTLD_NOLOAD), nullptr);
#endif
    EXPECT_EQ(Fibonacci(jobs, 10), 55);
}

// A static that starts its system in its constructor is destroyed before any handler that the system has registered.
struct Engine {
    explicit Engine(bool startsAtOnce) {
        if (startsAtOnce) jobs.Initialize({.workerCount = 2});
    }
    JobSystem jobs;
};

class Exit : public testing::TestWithParam<bool> {
protected:
    static void ExpectStatus7(void (*body)(JobSystem&), const char* output = "") {
        const auto run = [&] {
            alarm(20);
            static Engine engine(GetParam());
            if (!GetParam()) engine.jobs.Initialize({.workerCount = 2});
            body(engine.jobs);
        };
        EXPECT_EXIT(run(), testing::ExitedWithCode(7), output);
    }

    static void ExitWith7() { std::exit(7); }
};
INSTANTIATE_TEST_SUITE_P(StartsInConstructor, Exit, testing::Bool(), testing::PrintToStringParamName());

TEST_P(Exit, InAJobGivesItsStatus) {
    ExpectStatus7([](JobSystem& jobs) { jobs.Wait(jobs.Schedule("Fatal", ExitWith7, JobTarget::WorkerOnly)); });
    ExpectStatus7([](JobSystem& jobs) { jobs.Wait(jobs.Schedule("Quit", ExitWith7, JobTarget::MainThread)); });
    ExpectStatus7([](JobSystem& jobs) {
        jobs.Detach(jobs.Schedule("Pumped", ExitWith7, JobTarget::MainThread));
        jobs.PumpMainThreadJobs();
    });
}

TEST_P(Exit, OnAnotherThreadWhileTheMainOneWaitsGivesItsStatus) {
    ExpectStatus7([](JobSystem& jobs) {
        const JobCounter never(jobs, 1);
        jobs.Detach(jobs.Schedule("Starts", [] { std::thread(ExitWith7).detach(); }, JobTarget::MainThread));
        jobs.Wait(jobs.ScheduleAfter({never}, "Never", Nothing));
    });
}

TEST_P(Exit, OnTheMainThreadFinishesJobsButGivesUpOnCounters) {
    ExpectStatus7(
        [](JobSystem& jobs) {
            const JobCounter never(jobs, 1);
            jobs.Detach(jobs.Schedule("Flush", [] { std::fputs("flushed", stderr); }, JobTarget::MainThread));
            ExitWith7();
        },
        "flushed");
}

TEST(LastOwner, MayBeOneOfTheSystemsOwnJobs) {
    static Latch workerLeft;
    static std::atomic<bool> drained = false;
    Latch soleOwner;
    auto system = std::make_shared<JobSystem>();
    system->Initialize({.workerCount = 1, .onWorkerExit = [](uint32_t) { workerLeft.CountDown(); }});
    system->Detach(system->Schedule("Main", [] { drained = true; }, JobTarget::MainThread));
    system->Detach(system->Schedule("Owner", [system, &soleOwner] { soleOwner.Wait(); }));
    system.reset();
    soleOwner.CountDown();
    workerLeft.Wait();
    EXPECT_TRUE(drained);
}

// ThreadSanitizer lets no forked child start a thread.
#ifndef __SANITIZE_THREAD__
TEST_F(JobsTest, AForkedChildIsRefusedUntilItStartsTheSystemAgain) {
    Start(2);
    Latch gate;
    const JobHandle running = OccupyWorker(gate);
    const pid_t child = fork();
    if (child == 0) {
        alarm(20);
        EXPECT_FALSE(jobs.Schedule("Refused", Nothing).IsValid());
        EXPECT_WAIT_FAILS(running, WouldDeadlock, JobUsageError);
        jobs.Shutdown();
        Start(2);
        EXPECT_FALSE(jobs.Release(running));
        Finish(jobs.Schedule("Works", Nothing, JobTarget::WorkerOnly));
        jobs.Shutdown();
        _exit(HasFailure() ? 1 : 0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
    gate.CountDown();
    Finish(running);
}
#endif

// If the stall watch took the signal, it would end the process.
TEST(Signals, TheStallWatchLeavesThemToTheProgram) {
    JobSystem jobs;
    Latch reported;
    jobs.Initialize({.workerCount = 0, .stallTimeout = std::chrono::milliseconds(1), .onStall = [&](std::string_view) {
                         reported.CountDown();
                     }});
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stop, nullptr);
    kill(getpid(), SIGTERM);
    const ScopedJob unstarted(jobs, jobs.Schedule("Unstarted", Nothing));
    reported.Wait();
    int taken = 0;
    sigwait(&stop, &taken);
    EXPECT_EQ(taken, SIGTERM);
    pthread_sigmask(SIG_UNBLOCK, &stop, nullptr);
}

}  // namespace
}  // namespace chika::jobs::test
