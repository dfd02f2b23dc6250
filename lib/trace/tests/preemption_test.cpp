// A thread may be preempted anywhere. The linker sends the scheduler's calls to the profiler through this file, which
// lets other threads act at the worst moment.
#include <chika/jobs.hpp>
#include <chika/jobs/job_graph.hpp>
#include <chika/trace.hpp>

#include "scripted_trace.hpp"

#include <functional>
#include <thread>

using chika::profiler::detail::EventKind;

namespace {
thread_local std::function<void()> t_afterNextClockRead;
thread_local std::function<void()> t_beforeDependency;
}  // namespace

uint64_t RealTicks() __asm__("__real_" CHIKA_TICKS_SYMBOL);
uint64_t WrappedTicks() __asm__("__wrap_" CHIKA_TICKS_SYMBOL);
void RealRecord(EventKind kind, uint64_t job, uint32_t name, uint64_t value) __asm__("__real_" CHIKA_RECORD_SYMBOL);
void WrappedRecord(EventKind kind, uint64_t job, uint32_t name, uint64_t value) __asm__("__wrap_" CHIKA_RECORD_SYMBOL);

uint64_t WrappedTicks() {
    const uint64_t ticks = RealTicks();
    if (t_afterNextClockRead) std::exchange(t_afterNextClockRead, {})();
    return ticks;
}

void WrappedRecord(EventKind kind, uint64_t job, uint32_t name, uint64_t value) {
    if (kind == EventKind::Dependency && t_beforeDependency) t_beforeDependency();
    RealRecord(kind, job, name, value);
}

namespace chika::trace {
namespace {

// The parameter says whether the wait is inside a job.
class Preemption : public testing::TestWithParam<bool> {
protected:
    void SetUp() override {
        ASSERT_TRUE(system.Initialize({.workerCount = 0}));
        profiler::StartCapture({.eventsPerThread = 256});
    }

    Trace SignalAsWaitBegins(jobs::JobCounter& counter, jobs::JobHandle awaited) {
        const auto wait = [&] {
            t_afterNextClockRead = [&] { std::thread([&] { counter.Signal(); }).join(); };
            system.Wait(awaited);
        };
        GetParam() ? jobs::ScopedJob(system, system.Schedule("Waiter", wait)).Wait() : wait();
        return StopAndRead();
    }

    jobs::JobSystem system;
};

TEST_P(Preemption, AWaitDoesNotEndBeforeItsJob) {
    jobs::JobCounter counter(system, 1, "Loaded");
    const Trace trace = SignalAsWaitBegins(counter, counter);
    const auto wait = std::ranges::find_if(trace.slices, [&](const Slice& slice) {
        return slice.kind == SliceKind::Wait && slice.job == JobNamed(trace, "Loaded");
    });
    ASSERT_NE(wait, trace.slices.end());
    EXPECT_GE(wait->endNs, trace.signals.at(0).timeNs);
}

TEST_P(Preemption, AnAwaitedJobDoesNotStartBeforeItsPrerequisiteEnds) {
    jobs::JobCounter counter(system, 1);
    const jobs::ScopedJob job(system, system.ScheduleAfter({counter}, "Use", [] {}));
    const Trace trace = SignalAsWaitBegins(counter, job.Handle());
    EXPECT_GE(trace.StartNs(trace.jobs[JobNamed(trace, "Use")]), trace.signals.at(0).timeNs);
}

INSTANTIATE_TEST_SUITE_P(InJob, Preemption, testing::Bool());

// Or a capture that stops just then holds the node's accesses, and not what orders them.
TEST(GraphPreemption, ANodeCannotStartUntilItsDependenciesAreRecorded) {
    jobs::JobSystem system;
    ASSERT_TRUE(system.Initialize({.workerCount = 0}));
    bool hasRun = false;
    jobs::JobGraph graph;
    const auto first = graph.Add("Move", [] {});
    graph.AddDependency(first, graph.Add("Cull", [&] { hasRun = true; }));
    std::vector<bool> hadRun;
    t_beforeDependency = [&] {
        system.PumpMainThreadJobs();
        hadRun.push_back(hasRun);
    };
    profiler::StartCapture({.eventsPerThread = 256});
    jobs::ScopedJob(system, graph.Run(system)).Wait();
    profiler::StopCapture();
    t_beforeDependency = {};
    EXPECT_THAT(hadRun, ElementsAre(false));
}

}  // namespace
}  // namespace chika::trace
