#include <chika/trace/frames.hpp>
#include <chika/trace/predict.hpp>

#include "scripted_trace.hpp"

namespace chika::trace {
namespace {

constexpr SchedulerCosts kFree{0, 0, 0, 0};

// In whole milliseconds, so that the microseconds between a script's events drop out.
std::vector<int64_t> WallsOf(const ScriptedCapture& capture, std::vector<uint32_t> threads,
                             const PredictOptions& options = {.costs = kFree}) {
    std::vector<int64_t> walls;
    for (const Prediction& each : Predict(ReadText(capture.Json()), threads, options)) {
        walls.push_back((each.wallNs + 500'000) / 1'000'000);
    }
    return walls;
}

// On one thread: eight jobs of 10 ms, then one of 20 ms that needs them all.
ScriptedCapture FanIn(uint8_t target = 0, uint8_t priority = 1) {
    ScriptedCapture capture;
    for (uint64_t job = 1; job <= 8; ++job) capture.Submit(0, job, "part", {}, SubmitValue({}, {}, target, priority));
    capture.Submit(1, 9, "sum", {1, 2, 3, 4, 5, 6, 7, 8}).At(2, WaitBegin, 9);
    for (int job = 1; job <= 8; ++job) capture.Run(job * 10000 - 9997, job * 10000 + 3, static_cast<uint64_t>(job));
    capture.Run(80003, 100003, 9).At(100004, WaitEnd, 9);
    return capture;
}

TEST(Predict, SpreadsWorkUntilTheCriticalPathLimitsIt) {
    EXPECT_THAT(WallsOf(FanIn(), {1, 2, 3, 8, 64}), ElementsAre(100, 60, 50, 30, 30));
}

TEST(Predict, KeepsJobsOnTheThreadsThatMayRunThem) {
    EXPECT_THAT(WallsOf(FanIn(1), {1, 8}), ElementsAre(100, 100));
    EXPECT_THAT(WallsOf(FanIn(2), {1, 2, 3}), ElementsAre(100, 100, 60));
    EXPECT_THAT(WallsOf(FanIn(0, 2), {1, 2, 3}), ElementsAre(100, 100, 60));
}

TEST(Predict, ChargesTheCostsThatItIsHanded) {
    EXPECT_THAT(WallsOf(FanIn(), {1}, {.costs = {1'000'000, 0, 0, 0}}), ElementsAre(109));
    EXPECT_THAT(WallsOf(FanIn(2), {9}, {.costs = {0, 0, 3'000'000, -1}}), ElementsAre(36));
}

TEST(Predict, AnswersWhatIf) {
    EXPECT_THAT(WallsOf(FanIn(), {1, 8}, {.costs = kFree, .speedups = {{"sum", 2}}}), ElementsAre(90, 20));
    EXPECT_THROW(WallsOf(FanIn(), {1}, {.speedups = {{"product", 2}}}), TraceError);
    EXPECT_THROW(WallsOf(FanIn(), {1}, {.speedups = {{"sum", 0}}}), TraceError);
    EXPECT_THROW(WallsOf(FanIn(), {0}), TraceError);
}

TEST(Predict, TheMainThreadsOwnTimeStaysAndPacedFramesKeepTheirPeriod) {
    ScriptedCapture capture;
    for (int frame = 0; frame < 3; ++frame) {
        const double start = frame * 16000.0;
        const auto loop = static_cast<uint64_t>(frame) + 1;
        capture.At(start, Frame).Submit(start + 2000, loop, "loop").At(start + 2000, WaitBegin, loop);
        capture.Run(start + 2000, start + 6000, loop, "", 1).Run(start + 6000, start + 10000, loop, "", 2);
        capture.At(start + 10000, WaitEnd, loop).At(start + 10000, FrameEnd);
    }
    const uint32_t threads[] = {2};
    const Prediction prediction = Predict(ReadText(capture.Json()), threads, {.costs = kFree}).at(0);
    EXPECT_NEAR(prediction.frameNs, 6'000'000, 100);
    EXPECT_NEAR(prediction.busyNs, 18'000'000, 100);
    EXPECT_NEAR(prediction.wallNs, 38'000'000, 100);
}

TEST(Predict, AFrameEndsWithoutTheBackgroundJobsThatRanInIt) {
    ScriptedCapture capture;
    capture.At(0, Frame).Submit(1, 1, "background").Submit(2, 2, "update").Run(10, 5000, 1, "background");
    capture.At(5000, WaitBegin, 2).Run(5000, 6000, 2, "update").At(6000, WaitEnd, 2).At(6000, FrameEnd);
    const Trace trace = ReadText(capture.Json());
    const uint32_t threads[] = {4};
    EXPECT_NEAR(Predict(trace, threads, {.costs = kFree, .range = Frames(trace).at(0)}).at(0).busyNs, 1'010'000,
                10'000);
}

}  // namespace
}  // namespace chika::trace
