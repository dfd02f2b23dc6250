#include "ways.hpp"

#include <chika/jobs/fence.hpp>
#include <chika/jobs/job_graph.hpp>
#include <chika/jobs/task.hpp>

#include <gtest/gtest.h>

namespace chika::jobs::test {
namespace {

constexpr const char* kStartsAtOnce = "it takes no prerequisite, so nothing can keep it from starting";

Ended EndedAs(const JobResult<>& result) {
    return {result.Result(), result.Reason()};
}

JobOptions Propagating(JobOptions options) {
    options.failurePolicy = JobFailurePolicy::Propagate;
    return options;
}

auto EachItem(const Request& request) {
    return [&request](ParallelForRange range) {
        const uint32_t steps = request.oncePerChunk ? 1 : range.end - range.begin;
        for (uint32_t step = 0; step < steps; ++step) request.step();
    };
}

// With a count of one the handle is the job's own.
Started StartJobs(JobSystem& jobs, const Request& request, JobHandle after) {
    auto all = std::make_shared<std::vector<Started>>();
    std::vector<JobHandle> handles;
    while (handles.size() < request.count) {
        handles.push_back(after.IsValid() ? jobs.ScheduleAfter({after}, "Job", std::cref(request.step), request.options)
                                          : jobs.Schedule("Job", std::cref(request.step), request.options));
        all->push_back(Holding(jobs, handles.back()));
    }
    if (request.count == 1) return all->front();
    return Holding(jobs, jobs.ScheduleAfter(handles, "Join", [] {}, Propagating({})), all);
}

Started StartChildren(JobSystem& jobs, const Request& request) {
    const auto parent = [&] {
        for (uint32_t i = 0; i < request.count; ++i) {
            jobs.Detach(jobs.ScheduleChild(jobs.CurrentJob(), "Child", std::cref(request.step),
                                           {.target = request.options.target, .thread = request.options.thread}));
        }
    };
    return Holding(jobs, jobs.ScheduleAfter({request.after}, "Parent", parent, {.priority = request.options.priority}));
}

Started StartChain(JobSystem& jobs, const Request& request) {
    auto all = std::make_shared<std::vector<Started>>(1, Holding(jobs, jobs.Schedule("First", [] {})));
    for (uint32_t i = 0; i < request.count; ++i) {
        const JobHandle next = jobs.ScheduleAfter({all->back().handle, request.after}, "Dependent",
                                                  std::cref(request.step), Propagating(request.options));
        all->push_back(Holding(jobs, next));
    }
    return {all->back().handle, all};
}

Started StartAfterCounter(JobSystem& jobs, const Request& request) {
    const auto counter = std::make_shared<JobCounter>(jobs, 2);
    const Started gate = Holding(jobs, jobs.ScheduleAfter({*counter, request.after}, "Gate", [] {}));
    const Started started = StartJobs(jobs, request, request.after.IsValid() ? gate.handle : counter->Handle());
    counter->Signal(2);
    return {started.handle, std::make_shared<std::vector<Started>>(std::vector{started, gate, Started{{}, counter}})};
}

Started StartGraph(JobSystem& jobs, const Request& request) {
    const auto graph = std::make_shared<JobGraph>();
    for (uint32_t node = 0; node < request.count; ++node) {
        graph->Add("Node", std::cref(request.step), request.options);
        if (node != 0) graph->AddDependency({node - 1}, {node});
    }
    return Holding(jobs, graph->Run(jobs, {request.after}), graph);
}

Task<> Steps(JobSystem& jobs, const Request& request, uint32_t count) {
    for (uint32_t i = 0; i < count; ++i) {
        co_await ScopedJob(jobs, jobs.Schedule("Awaited", [] {}));
        request.step();
    }
}

Started StartAsTask(JobSystem& jobs, Task<> task, JobOptions options) {
    const std::shared_ptr<StartedTask<void>> started(new StartedTask<void>(jobs, std::move(task), "Task", options),
                                                     [](StartedTask<void>* each) {
                                                         static_cast<void>(each->TryGet());
                                                         delete each;
                                                     });
    return {started->Handle(), started};
}

Task<> AllSteps(JobSystem& jobs, const Request& request) {
    std::vector<Task<>> parts;
    while (parts.size() < request.count) parts.push_back(Steps(jobs, request, 1));
    co_await WhenAll(std::move(parts));
}

Ended CallReduce(JobSystem& jobs, const Request& request) {
    const auto map = [&](ParallelForRange) {
        request.step();
        return 1U;
    };
    const JobResult<uint32_t> sum =
        TryParallelReduce(jobs, request.count, 1, "Reduce", 0U, map, std::plus(), request.options);
    EXPECT_TRUE(!sum || *sum == request.count);
    return {sum.Result(), sum.Reason()};
}

JobResult<> InvokeHalves(JobSystem& jobs, const Request& request, uint32_t count) {
    const auto half = [&](uint32_t part) {
        return [&, part] {
            if (part == 1) request.step();
            if (part <= 1) return;
            if (const JobResult<> inner = InvokeHalves(jobs, request, part); !inner)
                jobs.FailCurrentJob(inner.Reason());
        };
    };
    // The inner calls have no options, as most have not, and then inherit the priority.
    if (count != request.count && request.options.target == JobTarget::AnyWorker && request.options.thread == nullptr) {
        return TryParallelInvoke(jobs, "Invoke", half(count / 2), half(count - count / 2));
    }
    return TryParallelInvoke(jobs, "Invoke", half(count / 2), half(count - count / 2), request.options);
}

Ended CallFence(JobSystem& jobs, const Request& request) {
    EXPECT_EQ(GetDefaultJobSystem(), &jobs);
    std::vector<const Request*> items(request.count, &request);
    JobFence fence;
    ScheduleJob(
        fence, [](const Request** item) { (*item)->step(); }, items.data(), items.size(), request.options.priority);
    return EndedAs(TrySyncFence(fence));
}

std::vector<Way> MakeWays() {
    constexpr const char* kCallersJob = "its steps are parts of the caller's job";
    const auto startJobs = [](JobSystem& jobs, const Request& request) {
        return StartJobs(jobs, request, request.after);
    };
    const auto startLoop = [](auto grain) {
        return [grain](JobSystem& jobs, const Request& request) {
            return Holding(jobs, ParallelFor(jobs, {request.after}, request.count, grain, "Loop", EachItem(request),
                                             request.options));
        };
    };
    const auto startTask = [](JobSystem& jobs, const Request& request) {
        return StartAsTask(jobs, Steps(jobs, request, request.count), request.options);
    };
    const auto startAll = [](JobSystem& jobs, const Request& request) {
        return StartAsTask(jobs, AllSteps(jobs, request), request.options);
    };
    const auto callInvoke = [](JobSystem& jobs, const Request& request) {
        return EndedAs(InvokeHalves(jobs, request, request.count));
    };
    const auto callLoop = [](JobSystem& jobs, const Request& request) {
        return EndedAs(TryParallelForAndWait(jobs, request.count, "Loop", EachItem(request), request.options));
    };
    const auto callNestedLoop = [callLoop](JobSystem& jobs, const Request& request) {
        Ended ended;
        ParallelInvoke(jobs, "Outer", [&] { ended = callLoop(jobs, request); });
        return ended;
    };
    const Way::Lacks loopLacks{.prerequisite = kStartsAtOnce,
                               .turnsForHigh = "short items share a range; blocking_calls_test.cpp has long ones",
                               .children = kCallersJob};
    return {
        {"job", "Job", startJobs, {}},
        {"child", "Child", StartChildren, {}},
        {"dependent", "Dependent", StartChain, {}, {}, true},
        {"counter", "Job", StartAfterCounter, {}},
        {"loop", "Loop", startLoop(1), {}},
        {"loop with kAutoGrain", "Loop", startLoop(kAutoGrain), {}},
        {"graph", "Node", StartGraph, {}, {}, true},
        {"task",
         "Task",
         startTask,
         {},
         {.prerequisite = kStartsAtOnce, .turnsForHigh = "it suspends only for a job that has not ended"}},
        {"WhenAll",
         "Task",
         startAll,
         {},
         {.target = "its parts are jobs for any thread", .prerequisite = kStartsAtOnce}},
        {"reduce", "Reduce", {}, CallReduce, {.prerequisite = kStartsAtOnce}},
        {"ParallelInvoke",
         "Invoke",
         {},
         callInvoke,
         {.prerequisite = kStartsAtOnce,
          .turnsForHigh = "its parts are calls within one job",
          .children = kCallersJob}},
        {"ParallelForAndWait", "Loop", {}, callLoop, loopLacks},
        {"nested ParallelForAndWait", "Loop", {}, callNestedLoop, loopLacks},
        {"fence",
         "Fence",
         {},
         CallFence,
         {.target = "it has no target",
          .prerequisite = "only a fence can go before it",
          .cancellation = "its job is no child of the caller"}},
    };
}

}  // namespace

const std::vector<Way>& AllWays() {
    static const std::vector<Way> ways = MakeWays();
    return ways;
}

Started Holding(JobSystem& jobs, JobHandle handle, std::shared_ptr<void> more) {
    const auto release = [&jobs, handle, more = std::move(more)](void*) {
        jobs.TryWait(handle);
        jobs.Release(handle);
    };
    return {handle, std::shared_ptr<void>(nullptr, release)};
}

}  // namespace chika::jobs::test
