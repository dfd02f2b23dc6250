#include "support.hpp"

#include <chika/jobs/job_graph.hpp>
#include <chika/profiler.hpp>
#include <random>

namespace chika::jobs::test {
namespace {

// Each node checks that its prerequisites have run exactly once more than it has.
struct CheckedGraph {
    CheckedGraph(JobSystem& jobs, uint32_t size, bool mixed) : runs(size), before(size) {
        std::mt19937 random(size);
        for (uint32_t node = 0; node < size; ++node) {
            JobOptions options;
            if (mixed && random() % 8 == 0) options.target = JobTarget::MainThread;
            if (mixed && random() % 8 == 0) options.priority = static_cast<JobPriority>(random() % 3);
            graph.Add(
                "Node",
                [this, &jobs, node, options] {
                    for (const uint32_t other : before[node]) EXPECT_EQ(runs[other], runs[node] + 1);
                    EXPECT_TRUE(options.target != JobTarget::MainThread || jobs.IsMainThread());
                    ++runs[node];
                },
                options);
            for (uint32_t link = random() % 4; link > 0 && node > 0; --link) {
                before[node].push_back(node - 1 - random() % std::min(node, 30U));
                graph.AddDependency({before[node].back()}, {node});
            }
        }
    }

    JobGraph graph;
    std::vector<int> runs;
    std::vector<std::vector<uint32_t>> before;
};

TEST_P(Jobs, AGraphRunsInOrderEveryFrameAlsoWhileCaptured) {
    CheckedGraph checked(jobs, 500, true);
    for (int frame = 0; frame < 10; ++frame) {
        const JobHandle run = checked.graph.Run(jobs);
        if (frame == 4) profiler::StartCapture({.eventsPerThread = 1024});
        if (frame == 7) profiler::StopCapture();
        Finish(run);
    }
    EXPECT_THAT(checked.runs, testing::Each(10));
    EXPECT_EQ(jobs.GetStatistics().completedJobs, 5010U);
}

TEST_P(Jobs, ASuccessorWaitsForANodesChildrenWhileCapturedToo) {
    bool hasChildRun = false;
    JobGraph graph;
    const auto first = graph.Add(
        "First", [&] { jobs.Detach(jobs.ScheduleChild(jobs.CurrentJob(), "Child", [&] { hasChildRun = true; })); });
    graph.AddDependency(first, graph.Add("Second", [&] { EXPECT_TRUE(hasChildRun); }));
    profiler::StartCapture();
    Finish(graph.Run(jobs));
    profiler::StopCapture();
}

TEST_P(AtEachCount, AGraphRunsInAPoolOfOne) {
    Start(GetParam(), {.jobCapacity = 1, .onPoolFull = [](std::string_view, uint32_t) {}});
    CheckedGraph checked(jobs, 500, false);
    Finish(checked.graph.Run(jobs));
    Finish(checked.graph.Run(jobs));
    EXPECT_THAT(checked.runs, testing::Each(2));
}

TEST_P(Jobs, AFailedNodeSkipsWhatFollowsForThatRunOnly) {
    bool fails = true;
    std::string order;
    JobGraph graph;
    const JobGraph::Node first = graph.Add("First", [&] {
        if (fails) Throw{"broken"}();
    });
    const JobGraph::Node second = graph.Add("Second", [&] { order += 's'; });
    const JobGraph::Node cleanUp =
        graph.Add("CleanUp", [&] { order += 'c'; }, {.failurePolicy = JobFailurePolicy::RunAnyway});
    graph.AddDependency(first, second);
    graph.AddDependency(second, cleanUp);
    EXPECT_EQ(Result(graph.Run(jobs)), "broken");
    fails = false;
    Finish(graph.Run(jobs));
    EXPECT_EQ(order, "csc");
    // The first run and its first node.
    EXPECT_EQ(jobs.GetStatistics().failedJobs, 2U);
    EXPECT_EQ(jobs.GetStatistics().cancelledJobs, 1U);
}

TEST_P(Jobs, AGraphRefusesCyclesAndChangesWhileItRuns) {
    JobGraph graph;
    Finish(graph.Run(jobs));
    const JobGraph::Node cull = graph.Add("Cull", Nothing);
    const JobGraph::Node draw = graph.Add("Draw", Nothing);
    graph.AddDependency(cull, draw);
    EXPECT_THROW_IF_ABLE(graph.AddDependency(cull, {}), std::out_of_range);

    JobCounter gate(jobs, 1);
    const JobHandle run = graph.Run(jobs, {gate});
    EXPECT_THROW_IF_ABLE(static_cast<void>(graph.Run(jobs)), JobUsageError);
    EXPECT_THROW_IF_ABLE(graph.Add("Late", Nothing), JobUsageError);
    gate.Signal();
    Finish(run);

    graph.AddDependency(draw, cull);
    EXPECT_THAT(graph.TryCompile().Reason(), testing::HasSubstr("Cull needs Draw needs Cull"));
    EXPECT_THROW_IF_ABLE(graph.Compile(), JobUsageError);
}

TEST_P(Jobs, AGraphRunsWholeAgainAfterCancelPendingCutItShort) {
    JobGraph graph;
    int joins = 0;
    const JobGraph::Node free = graph.Add("Free", Nothing);
    const JobGraph::Node unpumped = graph.Add("Unpumped", Nothing, {JobTarget::MainThread});
    const JobGraph::Node join = graph.Add("Join", [&] { ++joins; });
    graph.AddDependency(free, join);
    graph.AddDependency(unpumped, join);
    jobs.Detach(graph.Run(jobs));
    SpinUntil(
        [&] { return jobs.PumpMainThreadJobs(GetParam() == 0 ? 1 : 0) + jobs.GetStatistics().completedJobs >= 1; });
    jobs.Shutdown(JobShutdownPolicy::CancelPending);
    EXPECT_EQ(joins, 0);
    Start(GetParam());
    Finish(graph.Run(jobs));
    EXPECT_EQ(joins, 1);
}

}  // namespace
}  // namespace chika::jobs::test
