#include <chika/profiler/detail/recorder.hpp>

#include "scripted_trace.hpp"

namespace chika::trace {
namespace {

// Has one of everything that the format can say. The samples are what the first version of each format held for it.
ScriptedCapture CaptureOfEverything() {
    namespace recorded = profiler::detail;
    ScriptedCapture capture;
    capture.At(0, Frame).At(1, ScopeBegin, 0, "update").Submit(2, 1, "load");
    capture.Submit(3, 2, "publish", {1}, SubmitValue({}, recorded::JobKind::Plain, 1, 0));
    capture.At(4, WaitBegin, 2)
        .At(8, Steal, 3, {}, 2)
        .Run(9, 20, 3, "read", 1)
        .At(21, Fail, 3, "read", recorded::InternText("no such file"));
    capture.At(40, WaitEnd, 2).At(41, ScopeEnd, 0, "update").Submit(42, 5, "later").At(50, Frame);
    capture.On(2).At(5, SleepEnd).At(6, Start, 1).Submit(7, 3, "read").At(7, Parent, 3, {}, 1).Submit(8, 4, "decode");
    capture.At(10, WaitBegin, 3).Switch(11, 1).Run(12, 15, 4).Switch(22, 0).At(23, WaitEnd, 3).At(30, Complete, 1);
    capture.At(31, Cancel, 2);
    capture.stretch.statistics = {{"submittedJobs", 5}};
    capture.stretch.droppedEvents = 9;
    return capture;
}

void ExpectEverything(const Trace& trace) {
    EXPECT_THAT(trace.warnings, IsEmpty());
    EXPECT_TRUE(trace.fromProfiler);
    EXPECT_EQ(trace.droppedEvents, 9U);
    EXPECT_THAT(trace.statistics, ElementsAre(testing::Pair("submittedJobs", 5)));
    EXPECT_THAT(trace.frameMarks, ElementsAre(0, 50000));
    ASSERT_EQ(trace.threads.size(), 2U);
    EXPECT_EQ(trace.threads[0].role, ThreadRole::Main);
    EXPECT_EQ(trace.threads[1].role, ThreadRole::Worker);

    const JobIndex load = JobNamed(trace, "load");
    const JobIndex read = JobNamed(trace, "read");
    EXPECT_THAT(NamesOf(trace, trace.dependents[load]), ElementsAre("publish"));
    EXPECT_THAT(NamesOf(trace, trace.children[load]), ElementsAre("read"));
    EXPECT_EQ(trace.QueueWaitNs(trace.jobs[load]), 4000);
    EXPECT_EQ(trace.slices[trace.jobs[load].lastSlice].resumes, trace.jobs[load].firstSlice);
    EXPECT_EQ(trace.slices[trace.SliceAt(1, 10500)].job, read);
    EXPECT_EQ(trace.slices[trace.SliceAt(1, 1000)].kind, SliceKind::Sleep);

    EXPECT_EQ(trace.jobs[read].scheduledBy, load);
    EXPECT_EQ(trace.jobs[read].kind, JobKind::Loop);
    EXPECT_EQ(trace.jobs[read].outcome, JobOutcome::Failed);
    EXPECT_EQ(trace.names[trace.errors.at(read)], "no such file");
    EXPECT_THAT(trace.steals, ElementsAre(testing::FieldsAre(8000, read, 0, 1)));

    const Job& publish = trace.jobs[JobNamed(trace, "publish")];
    EXPECT_EQ(publish.outcome, JobOutcome::Cancelled);
    EXPECT_EQ(publish.submitNs, 3000);
    EXPECT_EQ(publish.target, JobTarget::MainThread);
    EXPECT_EQ(publish.priority, JobPriority::High);
    EXPECT_EQ(trace.jobs[JobNamed(trace, "later")].outcome, JobOutcome::Unfinished);
}

TEST(OwnTrace, ReadsBackWhatWasRecorded) {
    ExpectEverything(ReadText(CaptureOfEverything().Json()));
    ExpectEverything(ReadText(CaptureOfEverything().Compact()));
}

TEST(OwnTrace, ReadsEachVersionOfEachFormat) {
    ExpectEverything(ReadTrace(CHIKA_TRACE_SAMPLES "/version2.chika"));
    ExpectEverything(ReadTrace(CHIKA_TRACE_SAMPLES "/version1.chika"));
    ExpectEverything(ReadTrace(CHIKA_TRACE_SAMPLES "/version1.json"));
}

TEST(OwnTrace, EachSliceOfALoopInTheFirstCompactVersionIsOneChunk) {
    const Trace trace = ReadTrace(CHIKA_TRACE_SAMPLES "/version1-loop.chika");
    EXPECT_EQ(std::ranges::count_if(trace.slices, [](const Slice& slice) { return slice.chunk != kNone; }), 8);
    EXPECT_THAT(trace.slices, testing::Each(testing::Field(&Slice::count, 1)));
}

TEST(OwnTrace, RefusesANewerVersion) {
    for (const std::string text : {R"({"traceEvents":[],"chikajobs":{"version":2}})",
                                   R"({"traceEvents":[{"ph":"M","args":{"chikajobsVersion":2}},)"}) {
        EXPECT_THAT([&] { ReadText(text); }, testing::ThrowsMessage<TraceError>(HasSubstr("newer ChikaJobs")));
    }
}

TEST(OwnTrace, CutOffAtAnyByteGivesWhatItHoldsAndAWarning) {
    const std::string text = CaptureOfEverything().Json();
    size_t slices = 0;
    for (size_t size = text.find("}},") + 2; size + 1 < text.size(); size += 7) {
        const Trace trace = ReadText(text.substr(0, size));
        ASSERT_THAT(trace.warnings, Contains(HasSubstr("cut off"))) << size;
        ASSERT_GE(trace.slices.size(), std::exchange(slices, trace.slices.size()));
    }
    EXPECT_EQ(slices, ReadText(text).slices.size());
}

TEST(OwnTrace, AParentFinishesWithItsLastDescendant) {
    ScriptedCapture capture;
    capture.At(0, Parent, 2, {}, 1).At(0, Parent, 3, {}, 2).Run(1, 2, 1, "a").Run(3, 4, 2).Run(5, 9, 3);
    const Trace trace = ReadText(capture.Json());
    EXPECT_EQ(trace.jobs[JobNamed(trace, "a")].finishNs, 9000);
}

}  // namespace
}  // namespace chika::trace
