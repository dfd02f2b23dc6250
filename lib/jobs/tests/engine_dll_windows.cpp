// A DLL with a static job system, for dll_windows_test.cpp.
#include <chika/jobs.hpp>

#include <atomic>
#include <thread>

namespace {

chika::jobs::JobSystem g_jobs;
std::atomic<bool> g_isSpinning = false;

}  // namespace

// Returns true once a worker has run a job.
extern "C" __declspec(dllexport) bool StartEngine() {
    using namespace chika::jobs;
    if (!g_jobs.Initialize({.workerCount = 2})) return false;
    return ScopedJob(g_jobs, g_jobs.Schedule("First", [] {}, JobTarget::WorkerOnly)).TryWait() == WaitResult::Completed;
}

extern "C" __declspec(dllexport) bool StartEndlessJob() {
    const auto spin = [] {
        for (g_isSpinning = true; g_isSpinning;) std::this_thread::yield();
    };
    if (!g_jobs.Schedule("Endless", spin, {.detached = true}).IsValid()) return false;
    while (!g_isSpinning) std::this_thread::yield();
    return true;
}

extern "C" __declspec(dllexport) bool StopEngine() {
    return g_jobs.TryShutdown();
}
