// A main thread and a render thread that wait for each other by means that the scheduler cannot see.
#include <chika/trace.hpp>

#include "scripted_trace.hpp"

namespace chika::trace {
namespace {

struct Pipeline {
    bool hasMarks = false;
    double drawUs = 3000;
    double slowDrawUs = 3000;  // in every fifth frame
    bool lastFrameHangs = false;
};

// The main thread simulates for 2 ms, waits until the frame before has been drawn, and hands its own over. Each thread
// writes its half of a double buffer. A thread wakes 10 us after the other has finished.
Trace Play(const Pipeline& game) {
    constexpr uint64_t kFrames = 20;
    ScriptedCapture capture;
    capture.On(2).On(3).Thread().role = profiler::detail::ThreadRole::Other;
    capture.Thread().name = "Render";
    const auto wait = [&](double fromUs, double untilUs, const char* scope, const char* mark, uint64_t number) {
        if (game.hasMarks) capture.At(fromUs, AwaitBegin, number, mark);
        if (!game.hasMarks && *scope != 0) capture.At(fromUs, ScopeBegin, 0, scope);
        if (untilUs - fromUs > 50) capture.At(untilUs, Blocked, 0, {}, static_cast<uint64_t>(untilUs - fromUs) * 1000);
        if (game.hasMarks) capture.At(untilUs, AwaitEnd, number, mark);
        if (!game.hasMarks && *scope != 0) capture.At(untilUs, ScopeEnd, 0, scope);
    };
    double now = 0;
    double drawn = 0;
    for (uint64_t frame = 1; frame <= kFrames; ++frame) {
        capture.On(1)
            .At(now, Frame)
            .Submit(now + 1, frame, "Sim")
            .At(now + 2, WaitBegin, frame)
            .At(now + 3, Start, frame);
        capture.At(now + 4, Write, frame % 2, "Buffer", 1)
            .At(now + 2000, Complete, frame)
            .At(now + 2001, WaitEnd, frame);
        if (game.lastFrameHangs && frame == kFrames) {
            capture.At(now + 2002, game.hasMarks ? AwaitBegin : ScopeBegin, game.hasMarks ? frame : 0,
                       game.hasMarks ? "Drawn" : "WaitForRender");
            capture.On(3).Submit(drawn + 1, 99, "Upload", {}, SubmitValue({}, {}, 1, 1)).At(drawn + 2, WaitBegin, 99);
            for (uint64_t buffer = 0; buffer < 100; ++buffer) {
                const double us = now + 10'000.0 * static_cast<double>(buffer);
                capture.On(2).Submit(us, 100 + buffer, "Mix").Run(us + 1, us + 200, 100 + buffer);
            }
            break;
        }
        const double ready = std::max(now + 2003, drawn + 10);
        wait(now + 2002, ready, "WaitForRender", "Drawn", frame - 1);
        if (game.hasMarks) capture.At(ready + 1, HandOver, frame, "Submitted");
        capture.At(ready + 2, FrameEnd).On(3);
        wait(drawn + 1, ready + 12, "", "Submitted", frame);
        drawn = ready + 13 + (frame % 5 == 0 ? game.slowDrawUs : game.drawUs);
        capture.At(ready + 13, ScopeBegin, 0, "Draw")
            .At(drawn - 1, Read, frame % 2, "Buffer", 1)
            .At(drawn, ScopeEnd, 0, "Draw");
        if (game.hasMarks) capture.At(drawn + 0.5, HandOver, frame, "Drawn");
        now = ready + 3;
    }
    return ReadText(capture.Compact());
}

class HandOvers : public testing::TestWithParam<bool> {};
INSTANTIATE_TEST_SUITE_P(Marked, HandOvers, testing::Bool());

TEST_P(HandOvers, TheRenderThreadsWorkHoldsTheFrameAndIsWhatToOptimise) {
    const Trace trace = Play({.hasMarks = GetParam()});
    EXPECT_THAT(trace.links, testing::Each(testing::Field(&ThreadLink::isInferred, !GetParam())));
    EXPECT_EQ(AnalyzeFrame(trace, 10).heldBy.at(0).name, "Draw");
    const std::vector<Opportunity> opportunities = Opportunities(trace);
    ASSERT_EQ(opportunities.size(), 1U);
    EXPECT_EQ(opportunities[0].name, "Draw");
    EXPECT_NEAR(opportunities[0].gainNs, 1'000'000, 100'000);
    EXPECT_NEAR(Predict(trace, std::vector{2U}, {.speedups = {{"Draw", 10}}}).at(0).frameNs, 2'000'000, 100'000);
    EXPECT_EQ(WhyUnpredictable(trace, DefaultRange(trace)), "");
}

TEST_P(HandOvers, ASlowDrawIsTheCauseOfTheHitches) {
    const Trace trace = Play({.hasMarks = GetParam(), .drawUs = 500, .slowDrawUs = 20'000});
    EXPECT_THAT(Hitches(trace), ElementsAre(testing::Field(&Hitch::cause, "Draw")));
    const std::vector<Advice> advice = Advise(trace, Analyze(trace));
    ASSERT_THAT(advice, testing::Not(IsEmpty()));
    EXPECT_EQ(advice[0].topic, AdviceTopic::SlowScope);
    EXPECT_EQ(advice[0].subject, "Draw");
}

TEST_P(HandOvers, AnIdleRenderThreadIsOnNoCriticalPathAndLimitsNoPrediction) {
    const Trace trace = Play({.hasMarks = GetParam(), .drawUs = 500, .slowDrawUs = 500});
    for (const PathStep& step : Analyze(trace).criticalPath) EXPECT_NE(trace.names[step.name], "Draw");
    EXPECT_NEAR(Analyze(trace).criticalPathNs, 40'000'000, 100'000);
    EXPECT_NEAR(Predict(trace, std::vector{2U}, {.speedups = {{"Sim", 2}}}).at(0).busyNs, 20'000'000, 1'000'000);
}

TEST_P(HandOvers, OnlyMarksOrderAccesses) {
    EXPECT_EQ(FindRaces(Play({.hasMarks = GetParam()})).races.empty(), GetParam());
}

TEST_P(HandOvers, ADeadlockBetweenTheTwoIsFoundBesideABusyAudioThread) {
    for (const double drawUs : {500, 3000}) {
        const Trace trace =
            Play({.hasMarks = GetParam(), .drawUs = drawUs, .slowDrawUs = drawUs, .lastFrameHangs = true});
        EXPECT_THAT(FindUnfinished(trace).stall,
                    testing::AllOf(testing::StartsWith("Main "), HasSubstr("waits for \"Upload\"")));
    }
}

TEST(HandOver, ASleepInEveryFrameIsNoHandOverAndAllowsNoPrediction) {
    ScriptedCapture capture;
    for (uint64_t frame = 1; frame <= 10; ++frame) {
        const double start = 10'000.0 * static_cast<double>(frame);
        capture.On(1).At(start, Frame).Submit(start + 1, frame, "Sim").At(start + 9000, Blocked, 0, {}, 8'998'000);
        capture.On(2).Run(start + 2, start + 8850 + 15.0 * static_cast<double>(frame), frame);
    }
    const Trace trace = ReadText(capture.Compact());
    EXPECT_THAT(trace.links, IsEmpty());
    EXPECT_THAT(WhyUnpredictable(trace, DefaultRange(trace)), HasSubstr("Main is blocked for 90%"));
}

TEST(HandOver, ALockThatWasFreeIsNotBlamedForASlowWakeUp) {
    ScriptedCapture capture;
    capture.On(2)
        .At(1, Start, 2, "Other")
        .At(5, LockAcquire, 0, "Heap", 1)
        .At(30, LockRelease, 0, "Heap", 1)
        .At(31, Complete, 2);
    capture.On(1)
        .At(0, Frame)
        .At(2, Start, 1, "Cull")
        .At(10, LockWaitBegin, 0, "Heap", 1)
        .At(3000, LockWaitEnd, 0, "Heap", 1);
    capture.At(3000, LockAcquire, 0, "Heap", 1)
        .At(3001, LockRelease, 0, "Heap", 1)
        .At(3002, Complete, 1)
        .At(3003, Frame);
    const std::vector<HeldBy> held = AnalyzeFrame(ReadText(capture.Compact()), 0).heldBy;
    EXPECT_THAT(held.at(0), testing::FieldsAre(testing::_, 2'970'000, HoldReason::WakeUp, "", 0));
    EXPECT_THAT(held.at(1), testing::FieldsAre("Heap", 20'000, HoldReason::Lock, "Other", 0));
}

}  // namespace
}  // namespace chika::trace
