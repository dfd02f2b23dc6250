// Hangs with a job in each state, and says so on stdout when they have all got there.
#include <chika/jobs.hpp>

#include <sys/prctl.h>
#include <unistd.h>

#include <cstdio>
#include <mutex>
#include <thread>

using namespace chika::jobs;

[[gnu::noinline]] void LoadMaterial(JobSystem& jobs, JobHandle texture, int layer) {
    jobs.Wait(texture);
    std::printf("layer %d\n", layer);
}

[[gnu::noinline]] void SaveGame(JobMutex& mutex) {
    const std::lock_guard lock(mutex);
    std::puts("saved");
}

[[gnu::noinline]] void RunFrame(JobSystem& jobs, JobHandle last) {
    jobs.Wait(last);
    std::puts("drawn");
}

int main() {
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);  // gdb is not its parent
    JobSystem jobs;
    jobs.Initialize({.workerCount = 1, .jobCapacity = 1024});
    JobMutex mutex(jobs, "Level");
    const JobCounter read(jobs, 2, "TextureRead");
    const JobHandle decode = jobs.ScheduleAfter({read}, "Décode \"sky\"", [] {});
    const auto parkOnWorker = [&](const char* name, auto run) {
        const uint64_t before = jobs.GetStatistics().parkedWaits;
        const JobHandle job = jobs.Schedule(name, run, JobTarget::WorkerOnly);
        while (jobs.GetStatistics().parkedWaits == before) std::this_thread::yield();
        return job;
    };
    const JobHandle level = parkOnWorker("LoadLevel", [&] {
        const std::lock_guard lock(mutex);
        ScopedJob(jobs, jobs.Schedule("Material", [&] { LoadMaterial(jobs, decode, 7); })).Wait();
    });
    parkOnWorker("Save", [&] { SaveGame(mutex); });

    const auto stream = [&] {
        static_cast<void>(jobs.ScheduleChild(jobs.CurrentJob(), "Mip", [] {}, JobTarget::WorkerOnly));
        static_cast<void>(jobs.ScheduleChild(jobs.CurrentJob(), "Present", [] {}, JobTarget::MainThread));
    };
    std::atomic<bool> isWorkerHeld = false;
    const auto holdWorker = [&] {
        isWorkerHeld = true;
        for (;;) pause();
    };
    static_cast<void>(jobs.Schedule("Decompress", holdWorker, JobTarget::WorkerOnly));
    while (!isWorkerHeld) std::this_thread::yield();
    const auto holdMainThread = [&] {
        jobs.Detach(jobs.Schedule("Stream", stream, JobTarget::MainThread));
        static_cast<void>(jobs.Schedule(
            "Dialog",
            [] {
                std::puts("hung");
                std::fflush(stdout);
                for (;;) pause();
            },
            JobTarget::MainThread));
    };
    static_cast<void>(jobs.Schedule("Input", holdMainThread, JobTarget::MainThread));
    RunFrame(jobs, level);
}
