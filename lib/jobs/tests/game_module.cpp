// A game's code as a module that is unloaded. It uses every header, so that any static of theirs would keep it loaded.
#include <chika/jobs.hpp>
#include <chika/jobs/fence.hpp>
#include <chika/jobs/job_graph.hpp>
#include <chika/jobs/task.hpp>

using namespace chika::jobs;

// In a class and not in an unnamed namespace, as game code is, so that its templates have external linkage.
struct World {
    static Task<int> One() { co_return 1; }

    static int Tick(JobSystem& jobs) {
        int sum = 0;
        const auto add = [&sum] { ++sum; };
        const auto addRange = [&sum](ParallelForRange) { ++sum; };
        ScopedJob(jobs, jobs.Schedule("Job", add)).Wait();
        ScopedJob(jobs, ParallelFor(jobs, 1, kAutoGrain, "Loop", addRange)).Wait();
        ParallelForAndWait(jobs, 1, "Blocks", addRange);
        ParallelInvoke(jobs, "Invoke", add, [] {});
        JobGraph graph;
        graph.Add("Node", add);
        ScopedJob(jobs, graph.Run(jobs)).Wait();
        JobFence fence;
        ScheduleJob(fence, [](int* value) { ++*value; }, &sum);
        SyncFence(fence);
        const auto one = [](ParallelForRange) { return 1; };
        return sum + std::get<0>(SyncWait(jobs, WhenAll(One()))) +
               ParallelReduce(jobs, 1, 1, "Reduce", 0, one, std::plus());
    }
};

extern "C" int Tick(JobSystem& jobs) {
    return World::Tick(jobs);
}
