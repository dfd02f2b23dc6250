#include <chika/trace.hpp>

#include "scripted_trace.hpp"

namespace chika::trace {
namespace {

// Five short frames, then one in which the main thread waits for "level", job 1, which has started.
ScriptedCapture BeforeTheHang() {
    ScriptedCapture capture;
    for (int frame = 0; frame < 5; ++frame)
        capture.At(frame * 100, Frame).Run(frame * 100 + 1, frame * 100 + 99, 100 + frame, "tick");
    capture.At(500, Frame).Submit(501, 1, "level").At(502, WaitBegin, 1).On(2).At(503, Start, 1);
    return capture;
}

Trace After(ScriptedCapture capture, int64_t milliseconds = 1000) {
    capture.stretch.endNs = milliseconds * 1'000'000;
    return ReadText(capture.Json());
}

TEST(Hang, KeepsItsOpenFrameAndDrawsNoOtherAdvice) {
    ScriptedCapture capture = BeforeTheHang();
    capture.At(504, Submit, 2, "read", SubmitValue({}, profiler::detail::JobKind::Counter, 0, 1))
        .Submit(505, 3, "decode", {2});
    capture.At(506, WaitBegin, 3).Switch(507, 1).At(600, SleepBegin);
    const Trace trace = After(capture);
    const UnfinishedWork work = FindUnfinished(trace);
    EXPECT_EQ(
        work.stall,
        R"(Main waits for "level", which waits for "decode", which needs the counter "read", which has not had its last signal.)");
    EXPECT_EQ(work.all.size(), 4U);
    ASSERT_EQ(Frames(trace).size(), 6U);
    EXPECT_THAT(FrameSentence(trace, 5), testing::AllOf(HasSubstr("had not ended after"), HasSubstr(R"(for "level")")));
    EXPECT_THAT(Advise(trace, Analyze(trace)), ElementsAre(testing::Field(&Advice::topic, AdviceTopic::Stalled)));

    const Trace early = After(capture, 2);
    EXPECT_EQ(FindUnfinished(early).stall, "");
    EXPECT_EQ(FindUnfinished(early).all.size(), 4U);
    EXPECT_EQ(Frames(early).size(), 5U);
}

TEST(Hang, NamesEachCause) {
    const auto stallOf = [](const ScriptedCapture& capture) { return FindUnfinished(After(capture)).stall; };
    EXPECT_THAT(stallOf(BeforeTheHang()), testing::EndsWith(R"("level", which is still running.)"));
    EXPECT_THAT(stallOf(BeforeTheHang()
                            .Submit(504, 2, "shader")
                            .At(505, WaitBegin, 2)
                            .Switch(506, 1)
                            .At(507, Start, 2)
                            .At(508, WaitBegin, 1)),
                testing::EndsWith(R"("shader", which waits for "level": a cycle.)"));
    EXPECT_THAT(stallOf(BeforeTheHang()
                            .At(504, LockWaitBegin, 0, "cache", 1)
                            .On(3)
                            .At(1, Start, 2, "save")
                            .At(2, LockAcquire, 0, "cache", 1)),
                HasSubstr(R"(waits for the lock "cache", which is held by "save")"));

    ScriptedCapture unpumped;
    unpumped.On(2)
        .At(0, Start, 1, "load")
        .Submit(1, 2, "upload", {}, SubmitValue({}, {}, 1, 1))
        .At(2, WaitBegin, 2)
        .Switch(3, 1);
    EXPECT_EQ(stallOf(unpumped), R"("load" waits for "upload", which the main thread has not pumped.)");
}

TEST(Hang, ALongWaitForWorkThatGoesOnIsNoneAndALostEndTellsNothing) {
    ScriptedCapture capture = BeforeTheHang();
    capture.Submit(504, 2, "part").Wait(505, 990'000, 2).On(3).Run(506, 989'000, 2);
    EXPECT_EQ(FindUnfinished(After(capture)).stall, "");

    capture = BeforeTheHang();
    capture.At(2'000'000, Lost);
    capture.stretch.droppedEvents = 1;
    EXPECT_THAT(FindUnfinished(After(capture)).all, IsEmpty());
}

}  // namespace
}  // namespace chika::trace
