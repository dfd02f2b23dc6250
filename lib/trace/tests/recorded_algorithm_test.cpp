// Recording changes nothing in how work is split, and the trace still tells all that the analyses need.
#include <chika/jobs.hpp>
#include <chika/jobs/job_graph.hpp>
#include <chika/jobs/task.hpp>
#include <chika/profiler/detail/names.hpp>
#include <chika/trace.hpp>

#include "scripted_trace.hpp"

namespace chika::trace {
namespace {

using jobs::ParallelForRange;

class RecordedAlgorithm : public testing::Test {
protected:
    void SetUp() override {
        ASSERT_TRUE(system.Initialize({.workerCount = 0}));
        profiler::StartCapture();
    }

    static std::vector<Slice> SlicesNamed(const Trace& trace, std::string_view name) {
        std::vector<Slice> found;
        std::ranges::copy_if(trace.slices, std::back_inserter(found),
                             [&](const Slice& slice) { return trace.names[slice.name] == name; });
        return found;
    }

    jobs::JobSystem system;
};

TEST_F(RecordedAlgorithm, AShortLoopKeepsItsFewRangesAndTheTraceHasAllItsItems) {
    system.Shutdown();
    ASSERT_TRUE(system.Initialize({.workerCount = 15}));
    int fewest = INT_MAX;
    for (int frame = 0; frame < 50; ++frame) {
        std::atomic<int> ranges = 0;
        ParallelForAndWait(system, 4000, "Fall", [&](ParallelForRange) { ++ranges; });
        fewest = std::min(fewest, ranges.load());
    }
    EXPECT_LT(fewest, 1000);
    system.Shutdown();
    const Trace trace = StopAndRead();
    uint32_t items = 0;
    for (const Slice& slice : SlicesNamed(trace, "Fall")) items += slice.count;
    EXPECT_EQ(items, 50U * 4000);
}

TEST_F(RecordedAlgorithm, DeepForksAreRecordedOnlyWhereTheyRecordSomething) {
    const std::function<void(uint32_t, uint32_t)> halve = [&](uint32_t first, uint32_t count) {
        if (count == 1 && (first == 5000 || first == 5001)) CHIKA_WRITES("Total");
        if (count == 1) return;
        ParallelInvoke(system, "Half", [&] { halve(first, count / 2); }, [&] { halve(first + count / 2, count / 2); });
    };
    halve(0, 1 << 14);
    const Trace trace = StopAndRead();
    EXPECT_LT(trace.slices.size(), 500U);
    EXPECT_THAT(FindRaces(trace).races, ElementsAre(testing::Field(&Race::resource, "Total")));
}

TEST_F(RecordedAlgorithm, AWriteToAllOfSomeDataRacesWithItselfInARangeThatCouldHaveBeenSplit) {
    for (const bool isLocked : {false, true}) {
        ScriptedCapture capture;
        capture.Submit(1, 1, "Sum", {},
                       SubmitValue({}, profiler::detail::JobKind::Loop, 0, 1) | profiler::detail::kHasAutoGrain);
        capture.At(2, Start, 1, "Sum", 1).At(3, Write, 0, "Own", 100);
        if (isLocked) capture.At(4, LockAcquire, 0, "Mutex", 1);
        capture.At(5, Write, 0, "Total");
        if (isLocked) capture.At(6, LockRelease, 0, "Mutex", 1);
        capture.At(7, Complete, 1, {}, 100);
        for (const std::string& file : {capture.Json(), capture.Compact()})
            EXPECT_EQ(FindRaces(ReadText(file)).races.size(), isLocked ? 0U : 1U);
    }
}

TEST_F(RecordedAlgorithm, ARangeThatRanWholeIsPredictedToBeSharedOut) {
    ScriptedCapture capture;
    capture.Submit(1, 1, "Skin", {}, SubmitValue({}, profiler::detail::JobKind::Loop, 0, 1)).At(2, WaitBegin, 1);
    capture.At(3, Start, 1, "Skin", 1).At(8003, Complete, 1, {}, 4000).At(8004, WaitEnd, 1);
    const Trace trace = ReadText(capture.Compact());
    EXPECT_EQ(Analyze(trace).tasks, 1U);
    EXPECT_NEAR(Predict(trace, std::vector{8U})[0].wallNs, 1'000'000, 150'000);
}

TEST_F(RecordedAlgorithm, NodesThatRunOnOneThreadRaceIfNoEdgeOrdersThem) {
    jobs::JobGraph graph;
    const auto first = graph.Add("First", [] { CHIKA_WRITES("A"); });
    graph.AddDependency(first, graph.Add("Second", [] { CHIKA_READS("A"); }));
    graph.Add("Aside", [] { CHIKA_WRITES("B"); });
    graph.Add("Beside", [] { CHIKA_WRITES("B"); });
    constexpr uint64_t kRuns = 40;
    for (uint64_t run = 0; run < kRuns; ++run) {
        CHIKA_WRITES("B");
        jobs::ScopedJob(system, graph.Run(system)).Wait();
    }
    const Trace trace = StopAndRead();
    EXPECT_EQ(SlicesNamed(trace, "Second").size(), kRuns);
    EXPECT_THAT(FindRaces(trace).races,
                ElementsAre(testing::AllOf(testing::Field(&Race::resource, "B"), testing::Field(&Race::count, kRuns))));
}

TEST_F(RecordedAlgorithm, NamesPastTheLimitAreNotTakenForOneResource) {
    ScriptedCapture capture;
    capture.Submit(1, 1, "Move").Submit(2, 2, "Mix");
    for (const uint64_t job : {1U, 2U}) {
        const double us = 10.0 * static_cast<double>(job);
        capture.At(us, Start, job).At(us + 1, Write).Thread().events.back().name = profiler::detail::kOverflowName;
        capture.At(us + 2, Complete, job);
    }
    const RaceReport report = FindRaces(ReadText(capture.Compact()));
    EXPECT_THAT(report.races, IsEmpty());
    EXPECT_THAT(report.partial, HasSubstr("more names"));
}

jobs::Task<> LoadMesh() {
    CHIKA_SCOPE("Load mesh");
    co_await jobs::ResumeOnMainThread();
    CHIKA_NOTE("After");
}

TEST_F(RecordedAlgorithm, AScopeGoesOnAfterACoAwait) {
    SyncWait(system, LoadMesh(), "Task", {.target = jobs::JobTarget::WorkerOnly});
    const Trace trace = StopAndRead();
    ASSERT_EQ(trace.notes.size(), 1U);
    const SliceIndex around = trace.SliceAt(trace.notes[0].thread, trace.notes[0].timeNs);
    EXPECT_EQ(trace.names[trace.slices[around].name], "Load mesh");
}

TEST_F(RecordedAlgorithm, BothFormatsKeepPlacesInTheSourceAndHandOvers) {
    const uint32_t line = __LINE__;
    jobs::ScopedJob(system, system.Schedule("Placed", [] { CHIKA_SIGNAL("Frame ready", UINT64_MAX); })).Wait();
    {
        CHIKA_SCOPE("Placed scope");
        CHIKA_AWAIT("Frame ready", UINT64_MAX);
    }
    profiler::StopCapture();
    for (const auto format : {profiler::TraceFormat::Compact, profiler::TraceFormat::ChromeJson}) {
        std::ostringstream file;
        WriteTrace(profiler::Snapshot(), file, format);
        const Trace trace = ReadText(file.str());
        const auto placeOf = [&](std::string_view name) { return trace.PlaceOf(SlicesNamed(trace, name).at(0)); };
        const auto isHere = testing::EndsWith("recorded_algorithm_test.cpp");
        EXPECT_THAT(placeOf("Placed"), testing::Pointee(testing::FieldsAre(isHere, line + 1)));
        EXPECT_THAT(placeOf("Placed scope"), testing::Pointee(testing::FieldsAre(isHere, line + 3)));
        ASSERT_EQ(trace.handOvers.size(), 2U);
        EXPECT_THAT(trace.handOvers[0], testing::FieldsAre(testing::_, UINT64_MAX, trace.handOvers[1].name, 0, false));
        EXPECT_TRUE(trace.handOvers[1].awaits);
    }
}

}  // namespace
}  // namespace chika::trace
