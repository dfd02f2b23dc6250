// Two runs of one game, and what it would do on other machines.
#include <chika/trace.hpp>

#include "scripted_trace.hpp"

namespace chika::trace {
namespace {

struct Build {
    double physicsUs = 1000;
    bool aiWaitsForPhysics = false;
    double heldUs = 10;  // for how long each of the two holds one lock, at its start
    double preemptedUs = 0;
};

// In each of ten frames the main thread runs "Physics", and a worker runs "AI" for 800 us.
Trace Play(const Build& build) {
    ScriptedCapture capture;
    for (uint64_t frame = 0; frame < 10; ++frame) {
        const double start = 10'000.0 * static_cast<double>(frame);
        const uint64_t physics = 2 * frame + 1;
        const uint64_t ai = physics + 1;
        const double physicsEnd = start + build.physicsUs + build.preemptedUs;
        const double aiLocks = (build.aiWaitsForPhysics ? physicsEnd : start + build.heldUs) + 1;
        capture.On(1).At(start, Frame).Submit(start, physics, "Physics");
        capture.Submit(start, ai, "AI", build.aiWaitsForPhysics ? std::vector{physics} : std::vector<uint64_t>{});
        capture.At(start, WaitBegin, physics).At(start, Start, physics).At(start, LockAcquire, 0, "Heap", 1);
        capture.At(start + build.heldUs, LockRelease, 0, "Heap", 1)
            .At(physicsEnd, Preempted, 0, {}, static_cast<uint64_t>(build.preemptedUs * 1000));
        capture.At(physicsEnd, Complete, physics);
        if (build.aiWaitsForPhysics) capture.At(physicsEnd, Enqueue, ai);
        const double end = std::max(physicsEnd, aiLocks + 800) + 1;
        capture.At(physicsEnd, WaitEnd, physics).Wait(physicsEnd, end, ai).At(end, FrameEnd);
        const double aiStart = build.aiWaitsForPhysics ? aiLocks : start + 1;
        capture.On(2)
            .At(aiStart, Start, ai)
            .At(aiStart, LockWaitBegin, 0, "Heap", 1)
            .At(aiLocks, LockWaitEnd, 0, "Heap", 1);
        capture.At(aiLocks, LockAcquire, 0, "Heap", 1)
            .At(aiLocks + build.heldUs, LockRelease, 0, "Heap", 1)
            .At(aiLocks + 800, Complete, ai);
    }
    capture.stretch.endNs += 1000;
    return ReadText(capture.Compact());
}

void ExpectOnly(const Build& build, const std::string& name, ChangeKind kind, int64_t us) {
    const std::vector<Change> changes = ExplainChanges(Play({}), Play(build));
    ASSERT_EQ(changes.size(), 1U) << name;
    EXPECT_EQ(changes[0].name, name);
    EXPECT_EQ(changes[0].kind, kind);
    EXPECT_NEAR(changes[0].ns, us * 1000, 60'000) << name;
}

TEST(Changes, EachKindIsNamedWithWhatItAddsAndPreemptionIsNone) {
    EXPECT_THAT(ExplainChanges(Play({}), Play({})), IsEmpty());
    EXPECT_THAT(ExplainChanges(Play({}), Play({.preemptedUs = 900})), IsEmpty());
    ExpectOnly({.physicsUs = 1500}, "Physics", ChangeKind::Work, 500);
    ExpectOnly({.aiWaitsForPhysics = true}, "Physics:AI", ChangeKind::Dependency, 800);
    ExpectOnly({.heldUs = 700}, "Heap", ChangeKind::Lock, 520);
}

TEST(Changes, ACaptureThatIsMuchPreemptionDrawsNoAdvice) {
    const Trace quiet = Play({.physicsUs = 5000});
    EXPECT_THAT(Advise(quiet, Analyze(quiet)), testing::Not(IsEmpty()));
    const Trace busy = Play({.physicsUs = 5000, .preemptedUs = 3000});
    EXPECT_THAT(WhyDisturbed(busy, Analyze(busy)), HasSubstr("Record again"));
    EXPECT_THAT(Advise(busy, Analyze(busy)), IsEmpty());
}

TEST(Opportunities, ANameGainsOnlyUntilOtherWorkHoldsTheFrame) {
    const std::vector<Opportunity> found = Opportunities(Play({}), {.costs = {0, 0, 0, 0}});
    ASSERT_EQ(found.size(), 1U);
    EXPECT_EQ(found[0].name, "Physics");
    EXPECT_NEAR(found[0].gainNs, 190'000, 15'000);
}

TEST(Opportunities, AFrameThatPollsABackgroundJobDoesNotWaitForIt) {
    constexpr uint64_t kDecode = 100;
    const uint64_t inBackground = SubmitValue(profiler::detail::QueueKind::Background, profiler::detail::JobKind::Plain,
                                              static_cast<uint8_t>(JobTarget::Background), 1);
    ScriptedCapture capture;
    for (uint64_t frame = 0; frame < 10; ++frame) {
        const double start = 1000.0 * static_cast<double>(frame);
        capture.On(1).At(start, Frame);
        if (frame == 0) capture.Submit(start + 1, kDecode, "Decode", {}, inBackground);
        if (frame == 9) capture.Wait(start + 1, start + 1, kDecode);
        capture.At(start + 2, ScopeBegin, 0, "Physics").At(start + 999, ScopeEnd, 0, "Physics");
    }
    capture.At(10'000, Frame).On(2).Run(2, 8500, kDecode);
    const Prediction faster = Predict(ReadText(capture.Compact()), Machine{{2}}, {.speedups = {{"Physics", 2}}});
    EXPECT_NEAR(faster.frameP99Ns, 500'000, 20'000);
}

TEST(Predict, AWaiterDoesNotFallInStepWithChunksAsLongAsAWakeUp) {
    ScriptedCapture capture;
    capture.On(1).Submit(0, 1, "Cull", {},
                         SubmitValue(profiler::detail::QueueKind::Local, profiler::detail::JobKind::Loop, 0, 1));
    capture.At(0, WaitBegin, 1);
    for (uint64_t chunk = 0; chunk < 200; ++chunk) {
        const double start = 1 + 25.1 * static_cast<double>(chunk);
        capture.At(start, Start, 1, {}, chunk + 1).At(start + 24, LockAcquire, 0, "Heap", 1);
        capture.At(start + 25, LockRelease, 0, "Heap", 1).At(start + 25, Complete, 1);
    }
    const Trace trace = ReadText(capture.At(5030, WaitEnd, 1).Compact());
    for (int64_t wakeNs = 23'000; wakeNs <= 26'000; wakeNs += 250) {
        const Prediction two = Predict(trace, Machine{{2}}, {.costs = {.jobNs = 0, .stealNs = 0, .wakeNs = wakeNs}});
        EXPECT_LT(two.busyNs, 3'000'000) << wakeNs;
    }
}

TEST(UnequalCores, ASlowCoreStretchesWhatRunsOnItAndMissesTheBudget) {
    Trace trace = Play({});
    trace.frameBudgetNs = 1'200'000;
    const PredictOptions free{.costs = {0, 0, 0, 0}};
    EXPECT_EQ(Predict(trace, Machine{{2}}, free).missedFrames, 0U);
    const Prediction slowed = Predict(trace, Machine{{1}, {1, 0.5}}, free);
    EXPECT_THAT(slowed.frameP99Ns, testing::AllOf(testing::Ge(1'600'000), testing::Le(2'020'000)))
        << "one of the two, twice";
    EXPECT_EQ(slowed.missedFrames, 10U);
    EXPECT_THROW(Predict(trace, Machine{{1, 0}}), TraceError);
}

TEST(PredictedTimeline, HasTheJobsOfTheRangeWhereTheSimulationRanThem) {
    const Trace trace = Play({});
    const TimeRange frame = Frames(trace).at(3);
    const Trace predicted = PredictTimeline(trace, 1, {.costs = {0, 0, 0, 0}, .range = frame});
    ASSERT_EQ(predicted.threads.size(), 1U);
    ASSERT_EQ(predicted.jobs.size(), 2U);
    EXPECT_NEAR(predicted.StartNs(predicted.jobs[JobNamed(predicted, "AI")]) - frame.startNs, 1'000'000, 1000);
    EXPECT_NEAR(Frames(predicted).at(0).DurationNs(), 1'800'000, 1000);
}

}  // namespace
}  // namespace chika::trace
