#include "shapes.hpp"

#include "work.hpp"

#include <chika/jobs/job_graph.hpp>

#include <memory>
#include <vector>

namespace chika::jobs::simulation {
namespace {

using Round = std::function<void()>;

constexpr JobOptions kOrdinary{};
constexpr JobOptions kWorkerOnly{.target = JobTarget::WorkerOnly};
constexpr JobOptions kHigh{.priority = JobPriority::High};
constexpr JobOptions kLow{.priority = JobPriority::Low};

auto Body(const Load& load) {
    return [nanoseconds = load.nanoseconds] { Work(nanoseconds); };
}

auto RangeBody(const Load& load) {
    return [nanoseconds = load.nanoseconds](ParallelForRange range) { Work(nanoseconds * (range.end - range.begin)); };
}

void Finish(JobSystem& jobs, JobHandle job) {
    jobs.Wait(job);
    jobs.Release(job);
}

template <const JobOptions& kOptions>
Round Loop(JobSystem& jobs, const Load& load) {
    return [&jobs, load] { Finish(jobs, ParallelFor(jobs, load.jobs, 1, "Loop", RangeBody(load), kOptions)); };
}

Round BlockingLoop(JobSystem& jobs, const Load& load) {
    return [&jobs, load] { ParallelForAndWait(jobs, load.jobs, "Loop", RangeBody(load)); };
}

// As the benchmarks' own: the main thread schedules them all, and waits for one counter.
template <const JobOptions& kOptions>
Round Burst(JobSystem& jobs, const Load& load) {
    return [&jobs, load] {
        JobOptions options = kOptions;
        options.detached = true;
        JobCounter counter(jobs, 1);
        for (uint32_t i = 0; i < load.jobs; ++i) {
            static_cast<void>(jobs.ScheduleChild(counter, "Burst", Body(load), options));
        }
        counter.Signal();
        jobs.Wait(counter);
    };
}

// The main thread schedules them all, and then waits for each and releases it.
Round Handles(JobSystem& jobs, const Load& load) {
    return [&jobs, load, handles = std::vector<JobHandle>(load.jobs)]() mutable {
        for (JobHandle& handle : handles) handle = jobs.Schedule("Handle", Body(load));
        for (const JobHandle handle : handles) Finish(jobs, handle);
    };
}

Round Children(JobSystem& jobs, const Load& load) {
    return [&jobs, load] {
        Finish(jobs, jobs.Schedule("Parent", [&] {
            const JobHandle parent = jobs.CurrentJob();
            for (uint32_t i = 0; i < load.jobs; ++i) {
                static_cast<void>(jobs.ScheduleChild(parent, "Child", Body(load), JobOptions{.detached = true}));
            }
        }));
    };
}

void Fork(JobSystem& jobs, uint32_t leaves, double nanoseconds) {
    if (leaves == 1) return Work(nanoseconds);
    const JobHandle half = jobs.Schedule("Half", [&jobs, leaves, nanoseconds] { Fork(jobs, leaves / 2, nanoseconds); });
    Fork(jobs, leaves - leaves / 2, nanoseconds);
    Finish(jobs, half);
}

template <const JobOptions& kOptions>
Round ForkJoin(JobSystem& jobs, const Load& load) {
    return [&jobs, load] {
        Finish(jobs, jobs.Schedule("Root", [&] { Fork(jobs, load.jobs, load.nanoseconds); }, kOptions));
    };
}

void InvokeHalves(JobSystem& jobs, uint32_t leaves, double nanoseconds) {
    if (leaves == 1) return Work(nanoseconds);
    ParallelInvoke(
        jobs, "Halves", [&] { InvokeHalves(jobs, leaves / 2, nanoseconds); },
        [&] { InvokeHalves(jobs, leaves - leaves / 2, nanoseconds); });
}

Round Invoke(JobSystem& jobs, const Load& load) {
    return [&jobs, load] { InvokeHalves(jobs, load.jobs, load.nanoseconds); };
}

// One node, then all but two side by side, then one that needs them all.
Round WideGraph(JobSystem& jobs, const Load& load) {
    const auto graph = std::make_shared<JobGraph>();
    const JobGraph::Node first = graph->Add("First", Body(load));
    const JobGraph::Node last = graph->Add("Last", Body(load));
    for (uint32_t i = 2; i < load.jobs; ++i) {
        const JobGraph::Node node = graph->Add("Middle", Body(load));
        graph->AddDependency(first, node);
        graph->AddDependency(node, last);
    }
    return [&jobs, graph] { Finish(jobs, graph->Run(jobs)); };
}

// Layers of four nodes for each thread. Each node needs two of the layer before.
Round LayeredGraph(JobSystem& jobs, const Load& load) {
    const auto graph = std::make_shared<JobGraph>();
    const uint32_t width = 4 * load.threads;
    for (uint32_t i = 0; i < load.jobs; ++i) {
        const JobGraph::Node node = graph->Add("Node", Body(load));
        if (i < width) continue;
        graph->AddDependency({i - width}, node);
        graph->AddDependency({(i / width - 1) * width + (i * 7 + 1) % width}, node);
    }
    return [&jobs, graph] { Finish(jobs, graph->Run(jobs)); };
}

constexpr Shape kShapes[] = {
    {"loop", Loop<kOrdinary>},
    {"blocking-loop", BlockingLoop},
    {"burst", Burst<kOrdinary>},
    {"handles", Handles},
    {"children", Children},
    {"fork-join", ForkJoin<kOrdinary>},
    {"invoke", Invoke},
    {"wide-graph", WideGraph},
    {"layered-graph", LayeredGraph},
    {"worker-burst", Burst<kWorkerOnly>},
    {"worker-loop", Loop<kWorkerOnly>},
    {"low-burst", Burst<kLow>},
    {"high-burst", Burst<kHigh>},
    {"high-loop", Loop<kHigh>},
    {"high-fork-join", ForkJoin<kHigh>},
};

}  // namespace

std::span<const Shape> Shapes() {
    return kShapes;
}

}  // namespace chika::jobs::simulation
