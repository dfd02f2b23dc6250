#include <chika/trace/frames.hpp>

#include "scripted_trace.hpp"

namespace chika::trace {
namespace {

// Each step as "name microseconds".
std::vector<std::string> PathOf(const Trace& trace, const Analysis& analysis) {
    std::vector<std::string> path;
    path.reserve(analysis.criticalPath.size());
    for (const PathStep& step : analysis.criticalPath) {
        path.push_back(trace.names[step.name] + " " + std::to_string((step.workNs + 500) / 1000));
    }
    return path;
}

std::vector<std::string> PathOf(const ScriptedCapture& capture) {
    const Trace trace = ReadText(capture.Json());
    return PathOf(trace, Analyze(trace));
}

TEST(CriticalPath, FollowsDependenciesAndNotTheOrderThatJobsRanIn) {
    ScriptedCapture capture;
    capture.Submit(1, 1, "a").Submit(2, 2, "long", {1}).Submit(3, 3, "short", {1}).Submit(4, 4, "z", {2, 3});
    capture.Run(10, 20, 1).Run(21, 51, 2).Run(52, 57, 3).Run(60, 70, 4);
    const Trace trace = ReadText(capture.Json());
    const Analysis analysis = Analyze(trace);
    EXPECT_THAT(PathOf(trace, analysis), ElementsAre("a 10", "long 30", "z 10"));
    EXPECT_EQ(analysis.workNs, 55000);
    EXPECT_EQ(analysis.criticalPathNs, 50000);
    EXPECT_EQ(analysis.range.DurationNs(), 69000);
}

TEST(CriticalPath, LeavesAJobWhereItSpawnsAndReturnsWhereItWaits) {
    ScriptedCapture capture;
    capture.At(0, Start, 1, "parent").Submit(10, 2, "spawn").At(15, WaitBegin, 2).Switch(15, 1).Run(16, 20, 3, "other");
    capture.Switch(50, 0).At(50, WaitEnd, 2).At(57, Complete, 1).On(2).Run(12, 42, 2);
    EXPECT_THAT(PathOf(capture), ElementsAre("parent 10", "spawn 30", "parent 7"));
}

TEST(CriticalPath, ADependentWaitsForItsPrerequisitesChildren) {
    ScriptedCapture capture;
    capture.Submit(0, 3, "next", {1}).At(1, Start, 1, "parent").Submit(3, 2, "child").At(3, Parent, 2, {}, 1);
    capture.At(5, Complete, 1).Run(6, 26, 2).Run(27, 30, 3);
    EXPECT_THAT(PathOf(capture), ElementsAre("parent 2", "child 20", "next 3"));
}

TEST(CriticalPath, TakesOneChunkOfALoopAndTheMainThreadsScopesBetweenWaits) {
    ScriptedCapture capture;
    capture.Submit(0, 1, "loop").At(1, WaitBegin, 1).Run(2, 6, 1, "", 1).Run(7, 16, 1, "", 2).At(17, WaitEnd, 1);
    capture.At(20, ScopeBegin, 0, "merge").At(25, ScopeEnd, 0, "merge").Submit(30, 2, "draw").On(2).Run(31, 33, 2);
    EXPECT_THAT(PathOf(capture), ElementsAre("loop 9", "merge 5", "draw 2"));
}

TEST(CriticalPath, PassesThroughACounterToTheJobThatSignalledIt) {
    ScriptedCapture capture;
    capture.Submit(0, 1, "io", {}, SubmitValue({}, profiler::detail::JobKind::Counter, 0, 1)).Submit(1, 2, "use", {1});
    capture.At(2, Start, 3, "read").At(12, Signal, 1).At(13, Complete, 3).Run(14, 19, 2);
    EXPECT_THAT(PathOf(capture), ElementsAre("read 10", "use 5"));
}

TEST(CriticalPath, EndsEvenIfADamagedTraceHasCycles) {
    ScriptedCapture capture;
    capture.Submit(0, 1, "a", {2}).Submit(1, 2, "b", {1}).At(1, Parent, 1, {}, 2).At(1, Parent, 2, {}, 1);
    capture.At(2, Start, 1).Wait(3, 4, 1).At(5, Complete, 1).Run(6, 9, 2);
    const Analysis analysis = Analyze(ReadText(capture.Json()));
    EXPECT_EQ(analysis.criticalPathNs, analysis.workNs);
}

TEST(Analysis, SplitsEachThreadsTimeAndEachNames) {
    ScriptedCapture capture;
    capture.Submit(0, 1, "job").Submit(10, 2, "job").At(20, WaitBegin, 1).Run(25, 35, 2).At(100, WaitEnd, 1);
    capture.On(2).At(3, SleepEnd).At(4, Steal, 1, {}, 1).At(5, Start, 1).At(10, ScopeBegin, 0, "inner");
    capture.At(30, ScopeEnd, 0, "inner").At(95, Complete, 1).On(3);
    const Trace trace = ReadText(capture.Json());
    const Analysis analysis = Analyze(trace);
    using testing::FieldsAre;
    EXPECT_THAT(analysis.threads,
                ElementsAre(FieldsAre(0, 10000, 0, 0, 70000, 0, 0, 20000), FieldsAre(1, 90000, 0, 0, 0, 7000, 3000, 0),
                            FieldsAre(2, 0, 0, 0, 0, 0, 100000, 0)));
    EXPECT_THAT(
        analysis.names,
        ElementsAre(FieldsAre(testing::_, true, false, 100000, 80000, 0, 0, FieldsAre(2, 10000, 90000, 90000, 90000)),
                    FieldsAre(testing::_, testing::_, testing::_, 20000, 20000, 0, 0, testing::_)));
    EXPECT_THAT(analysis.queueWait, FieldsAre(2, 5000, 15000, 15000, 15000));
    EXPECT_EQ(analysis.steals, 1U);
    EXPECT_THAT(analysis.load, FieldsAre(95000, 285000, 100000, 20000, 0, 20000));
}

TEST(Analysis, WorkBlockedAndPreemptedAreApartAndOnlyBlockedTimeStaysOnThePath) {
    ScriptedCapture capture;
    capture.At(0, Start, 1, "load").At(100, Blocked, 0, {}, 60'000).At(100, LockWaitBegin, 0, "cache", 1);
    capture.At(130, LockWaitEnd, 0, "cache", 1).At(200, Preempted, 0, {}, 50'000).At(200, Complete, 1);
    const Analysis analysis = Analyze(ReadText(capture.Json()));
    EXPECT_NEAR(analysis.workNs, 60'000, 10);
    EXPECT_NEAR(analysis.blockedNs, 90'000, 10);
    EXPECT_EQ(analysis.preemptedNs, 50'000);
    EXPECT_NEAR(analysis.criticalPathNs, 120'000, 10);
    EXPECT_EQ(analysis.Parallelism(), 1);
    ASSERT_EQ(analysis.names.size(), 1U);
    EXPECT_EQ(analysis.names[0].WorkNs(), analysis.workNs);
    EXPECT_EQ(analysis.names[0].blockedNs, analysis.blockedNs);
}

TEST(Analysis, RecursionCountsOnceInANamesTotal) {
    ScriptedCapture capture;
    capture.At(0, Start, 1, "sort").Run(2, 8, 2, "sort").At(10, Complete, 1).Run(11, 12, 3, "sort");
    const NameTimes sort = Analyze(ReadText(capture.Json())).names.at(0);
    EXPECT_EQ(sort.totalNs, 11000);
    EXPECT_EQ(sort.runs.count, 3U);
}

TEST(Analysis, AParkedJobIsOneRun) {
    ScriptedCapture capture;
    capture.At(0, Start, 1, "a").At(5, WaitBegin, 2).Switch(6, 1).Switch(50, 0).At(51, WaitEnd, 2).At(60, Complete, 1);
    const Analysis analysis = Analyze(ReadText(capture.Json()));
    ASSERT_EQ(analysis.names.size(), 1U);
    EXPECT_EQ(analysis.names[0].runs.count, 1U);
    EXPECT_NEAR(analysis.names[0].ownNs, 14000, 10);
    EXPECT_EQ(analysis.tasks, 1U);
}

// Frames of 1 ms, in each of which the main thread waits for "physics", while "stream" runs through all of them.
ScriptedCapture FramesWithASlowOne(int frames, int slow) {
    ScriptedCapture capture;
    for (int frame = 0; frame < frames; ++frame) {
        const double start = frame * 1000.0;
        const double end = start + (frame == slow ? 700 : 100 + frame);
        const uint64_t job = 10 + static_cast<uint64_t>(frame);
        capture.On(1)
            .At(start, Frame)
            .Submit(start + 1, job, "physics")
            .Wait(start + 2, end, job)
            .At(end + 1, FrameEnd);
        capture.On(2).Run(start + 10, end - 10, job);
    }
    capture.On(3).Run(0, frames * 1000.0, 1, "stream");
    return capture;
}

TEST(Frames, TheWorstIsFoundAndItsCauseNamed) {
    const Trace trace = ReadText(FramesWithASlowOne(9, 6).Json());
    ASSERT_EQ(Frames(trace).size(), 9U);
    ASSERT_EQ(ChooseFrame(trace, "worst"), 6U);
    EXPECT_EQ(Analyze(trace).busyNs, 1'539'000 + 891'000);  // the frames, and "stream" after the last
    const FrameAnalysis frame = AnalyzeFrame(trace, 6);
    EXPECT_EQ(frame.analysis.range.DurationNs(), 701000);
    EXPECT_EQ(frame.medianFrame, 4U);
    EXPECT_THAT(PathOf(trace, frame.analysis), ElementsAre("physics 680"));
    ASSERT_EQ(frame.waits.size(), 1U);
    EXPECT_EQ(trace.names[frame.waits[0].name], "physics");
    EXPECT_EQ(trace.names[frame.differences[0].name], "physics");
    EXPECT_EQ(frame.differences[0].ChangeNs(), 596000);
}

TEST(Frames, EachThreadsTimesAddUpToTheTimeWithoutPauses) {
    const Analysis analysis = Analyze(ReadText(FramesWithASlowOne(9, 6).Json()));
    for (const ThreadTimes& times : analysis.threads) {
        EXPECT_EQ(times.runningNs + times.waitingNs + times.searchingNs + times.asleepNs + times.outsideNs,
                  analysis.busyNs);
    }
}

TEST(Frames, ThoseThatARingHoldsOnlyInPartAreLeftOut) {
    ScriptedCapture capture = FramesWithASlowOne(9, 6);
    auto& events = capture.On(2).Thread().events;
    events.erase(events.begin(), events.begin() + 6);
    capture.LoseBeginning();
    capture.stretch.droppedEvents = 6;
    const Trace trace = ReadText(capture.Json());
    EXPECT_EQ(Frames(trace).front().startNs, 4000000);
    EXPECT_EQ(Analyze(trace).range.startNs, 3010000);
    for (const char* choice : {"5", "-1", "best", ""}) {
        EXPECT_THAT([&] { ChooseFrame(trace, choice); }, testing::ThrowsMessage<TraceError>(HasSubstr("from 0 to 4")));
    }
}

}  // namespace
}  // namespace chika::trace
