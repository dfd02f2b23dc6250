#include <chika/trace.hpp>

#include "scripted_trace.hpp"

namespace chika::trace {
namespace {

constexpr uint64_t kForMain = SubmitValue({}, {}, 1, 1);

// Each part over 5 us, in microseconds.
std::vector<std::tuple<std::string, int64_t, HoldReason, std::string>> PartsOf(const ScriptedCapture& capture) {
    std::vector<std::tuple<std::string, int64_t, HoldReason, std::string>> parts;
    for (const HeldBy& part : AnalyzeFrame(ReadText(capture.Json()), 0).heldBy) {
        if (part.ns > 5000) parts.emplace_back(part.name, (part.ns + 500) / 1000, part.reason, part.other);
    }
    return parts;
}

auto Part(const char* name, int64_t us, HoldReason reason, const char* other = "") {
    return testing::FieldsAre(name, us, reason, other);
}

TEST(HeldBy, NamesTheJobThatOccupiedTheThreadOfAReadyOne) {
    ScriptedCapture capture;
    capture.At(0, Frame).Submit(1, 1, "cull").Submit(2, 2, "draw", {1}, kForMain).Submit(3, 3, "stream");
    capture.At(4, WaitBegin, 2).At(5, Start, 3).At(10, ScopeBegin, 0, "unzip").At(990, ScopeEnd, 0, "unzip");
    capture.At(1000, Complete, 3).Run(1000, 1100, 2).At(1100, WaitEnd, 2).At(1100, FrameEnd);
    capture.On(2).At(51, SleepEnd).Run(51, 301, 1).At(301, Enqueue, 2, {}, 2);
    EXPECT_THAT(PartsOf(capture),
                ElementsAre(Part("stream", 699, HoldReason::ThreadBusy, "draw"), Part("cull", 250, HoldReason::Running),
                            Part("draw", 100, HoldReason::Running), Part("(wake-up)", 50, HoldReason::WakeUp)));
    EXPECT_EQ(FrameSentence(ReadText(capture.Json()), 0),
              R"(Frame 0 took 1.10 ms: "stream" kept Main busy for 699 us while "draw" was ready.)");
}

TEST(HeldBy, FollowsAParkedWaitToTheLastChildAndTellsLocksAndPreemptionFromWork) {
    ScriptedCapture capture;
    capture.At(0, Frame).Submit(20, 1, "update").At(20, WaitBegin, 1).At(20, Start, 1).Submit(30, 2, "physics");
    capture.At(31, WaitBegin, 2).Switch(31, 1).Switch(700, 0).At(700, WaitEnd, 2).At(700, Complete, 1);
    capture.At(700, WaitEnd, 1).At(700, FrameEnd);
    capture.On(2).At(30, Start, 2).Submit(31, 3, "solve").At(31, Parent, 3, {}, 2).At(31, Complete, 2).At(31, Start, 3);
    capture.At(100, LockWaitBegin, 0, "world", 1).At(400, LockWaitEnd, 0, "world", 1);
    capture.At(700, Preempted, 0, {}, 200'000).At(700, Complete, 3);
    capture.On(3)
        .At(0, Start, 4, "save")
        .At(1, LockAcquire, 0, "world", 1)
        .At(399, LockRelease, 0, "world", 1)
        .At(400, Complete, 4);
    EXPECT_THAT(PartsOf(capture),
                ElementsAre(Part("world", 299, HoldReason::Lock, "save"), Part("solve", 200, HoldReason::Preempted),
                            Part("solve", 169, HoldReason::Running), Part("Main's own code", 20, HoldReason::OwnCode),
                            Part("update", 10, HoldReason::Running)));
}

// A loop of two chunks in each frame. Some frames have a slow "route" before it, and some lose the worker to "bake".
TEST(Hitches, FramesGoByTheirCauseEvenIfThatOnlyTookAThread) {
    ScriptedCapture capture;
    for (int frame = 0; frame < 12; ++frame) {
        const double start = frame * 2000.0;
        const double routed = start + (frame % 5 == 1 ? 600 : 10);
        const bool bakes = frame == 3;
        const double end = routed + (bakes ? 400 : 200);
        const auto job = static_cast<uint64_t>(frame + 1) * 10;
        capture.On(1)
            .At(start, Frame)
            .Submit(start, job, "route")
            .Submit(start, job + 1, "flock", {job})
            .At(start, WaitBegin, job + 1);
        capture.Run(start, routed, job).At(routed, Enqueue, job + 1).Run(routed, routed + 200, job + 1, "", 1);
        capture.On(bakes ? 1 : 2).Run(end - 200, end, job + 1, "", 2);
        capture.On(1).At(end + 1, WaitEnd, job + 1).At(end + 1, FrameEnd);
        if (bakes) capture.On(2).Run(start, end, job + 2, "bake");
    }
    using testing::FieldsAre;
    EXPECT_THAT(Hitches(ReadText(capture.Json())),
                ElementsAre(FieldsAre("route", ElementsAre(1, 6, 11), testing::_, true),
                            FieldsAre("bake", ElementsAre(3), testing::_, true)));
}

}  // namespace
}  // namespace chika::trace
