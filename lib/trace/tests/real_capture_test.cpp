// The real scheduler, through the profiler, as a trace.
#include <chika/jobs.hpp>
#include <chika/jobs/job_counter.hpp>
#include <chika/trace.hpp>

#include "scripted_trace.hpp"

#include <chrono>

namespace chika::trace {
namespace {

using jobs::JobHandle;
using testing::UnorderedElementsAre;

// With at most one worker, "signal" can run only once "load" has been parked.
Trace CaptureOneOfEverything(uint32_t workers) {
    jobs::JobSystem system;
    EXPECT_TRUE(system.Initialize({.workerCount = workers}));
    profiler::StartCapture();
    const auto loadAsset = [&] {
        jobs::JobCounter read(system, 1, "read");
        system.Detach(system.Schedule("signal", [&] { read.Signal(); }, jobs::JobTarget::WorkerOnly));
        system.Wait(read);
        system.Detach(system.ScheduleChild(system.CurrentJob(), "decode", [] { CHIKA_SCOPE("inflate"); }));
    };
    const JobHandle load = system.Schedule("load", loadAsset, jobs::JobTarget::WorkerOnly);
    const JobHandle loop = jobs::ParallelFor(system, {load}, 100, 16, "skin", [](jobs::ParallelForRange) {});
    const JobHandle upload =
        system.ScheduleAfter({load, loop}, "upload", [] { throw std::runtime_error("no \"GPU\""); });
    const JobHandle draw = system.ScheduleAfter({upload}, "draw", [] {});
    EXPECT_THROW(system.Wait(draw), jobs::JobCancelledError);
    system.Shutdown();
    return StopAndRead();
}

TEST(RealCapture, KeepsDependenciesChildrenParkedWaitsFailuresAndLoops) {
    for (const uint32_t workers : {0U, 1U}) {
        SCOPED_TRACE(workers);
        const Trace trace = CaptureOneOfEverything(workers);
        const auto job = [&](std::string_view name) { return JobNamed(trace, name); };
        EXPECT_THAT(trace.warnings, IsEmpty());
        EXPECT_THAT(NamesOf(trace, trace.prerequisites[job("upload")]), UnorderedElementsAre("load", "skin"));
        EXPECT_EQ(trace.prerequisites.ItemCount(), 4U);
        EXPECT_THAT(NamesOf(trace, trace.children[job("load")]), ElementsAre("decode"));
        EXPECT_EQ(trace.jobs[job("signal")].scheduledBy, job("load"));

        const auto stretches = trace.jobSlices[job("load")];
        ASSERT_EQ(stretches.size(), 2U);
        EXPECT_TRUE(trace.slices[stretches[0]].parked);
        EXPECT_EQ(trace.slices[stretches[1]].resumes, stretches[0]);

        EXPECT_EQ(trace.jobSlices[job("skin")].size(), 7U);
        EXPECT_EQ(trace.jobs[job("upload")].outcome, JobOutcome::Failed);
        EXPECT_EQ(trace.names[trace.errors.at(job("upload"))], "no \"GPU\"");
        EXPECT_EQ(trace.jobs[job("draw")].outcome, JobOutcome::Cancelled);

        const Analysis analysis = Analyze(trace);
        EXPECT_EQ(analysis.jobs, 5U);
        EXPECT_EQ(analysis.tasks, 11U);
        // Which jobs follow it depends on their times.
        EXPECT_EQ(analysis.criticalPath.at(0).job, job("load"));
    }
}

TEST(RealCapture, ASlowFrameInALongRingIsFoundAndItsCauseNamed) {
    using Clock = std::chrono::steady_clock;
    jobs::JobSystem system;
    ASSERT_TRUE(system.Initialize({.workerCount = 1}));
    const auto runFrame = [&](Clock::time_point routeEnd) {
        profiler::FrameMark();
        const JobHandle cull = jobs::ParallelFor(system, 64, 8, "cull", [](jobs::ParallelForRange) {});
        const JobHandle route = system.Schedule("route", [routeEnd] {
            while (Clock::now() < routeEnd) continue;
        });
        const JobHandle draw = system.ScheduleAfter({cull, route}, "draw", [] {});
        system.Wait(draw);
        for (const JobHandle each : {cull, route, draw}) system.Detach(each);
        profiler::FrameEndMark();
    };

    profiler::StartCapture({.eventsPerThread = 20'000, .ring = true});
    Clock::duration longest{};
    for (int frame = 0; frame < 20'000; ++frame) {
        const Clock::time_point start = Clock::now();
        runFrame(start);
        longest = std::max(longest, Clock::now() - start);
    }
    // Slower than any other frame, however busy this machine was.
    runFrame(Clock::now() + 2 * longest + std::chrono::milliseconds(200));
    const Trace trace = StopAndRead();

    EXPECT_GT(trace.droppedEvents, 100'000U);
    const size_t frames = Frames(trace).size();
    ASSERT_GT(frames, 100U);
    ASSERT_EQ(ChooseFrame(trace, "worst"), frames - 1);
    const NameDifference cause = AnalyzeFrame(trace, frames - 1).differences.at(0);
    ASSERT_NE(cause.name, kNone);
    EXPECT_EQ(trace.names[cause.name], "route");
    EXPECT_TRUE(cause.holdsFrame);
}

}  // namespace
}  // namespace chika::trace
