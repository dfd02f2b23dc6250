// Uses chika::jobs and chika::profiler, with what must cross a library's boundary: exceptions, stacks and coroutines.
#include <chika/jobs.hpp>
#include <chika/jobs/task.hpp>
#include <chika/profiler.hpp>

#include <cstdio>
#include <sstream>
#include <string>

using namespace chika::jobs;

namespace {

Task<int> Answer() {
    co_await ResumeOnWorker();
    co_return 42;
}

bool ParksAndResumes(JobSystem& jobs) {
    const JobHandle onMain = jobs.Schedule("OnMain", [] {}, JobTarget::MainThread);
    bool resumed = false;
    ScopedJob(jobs, jobs.Schedule("Waiter", [&] {
        jobs.Wait(onMain);
        resumed = true;
    })).Wait();
    return jobs.Release(onMain) && resumed;
}

bool ThrowsItsOwnError(JobSystem& jobs) {
    try {
        jobs.Wait(JobHandle{});
    } catch (const InvalidJobHandleError&) {
        return true;
    }
    return false;
}

}  // namespace

int main() {
    JobSystem jobs;
    jobs.Initialize();
    chika::profiler::StartCapture();
    const bool ran = ParksAndResumes(jobs) && ThrowsItsOwnError(jobs) && SyncWait(jobs, Answer()) == 42;
    std::ostringstream trace;
    chika::profiler::WriteTrace(chika::profiler::Snapshot(), trace);
    const bool recorded = trace.str().find("\"Waiter\"") != std::string::npos;
    std::printf("ran: %s, recorded: %s\n", ran ? "yes" : "no", recorded ? "yes" : "no");
    return ran && recorded ? 0 : 1;
}
