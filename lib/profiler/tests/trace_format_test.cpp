#include <chika/profiler/detail/recorder.hpp>

#include "scripted_capture.hpp"

#include <gmock/gmock.h>

namespace chika::profiler::detail {
namespace {

using enum EventKind;
using Lines = std::vector<std::string>;

// The events without their punctuation and the keys that all of them have.
Lines Brief(const ScriptedCapture& capture) {
    Lines lines;
    std::istringstream text(capture.Json());
    for (std::string line; std::getline(text, line);) {
        if (!line.starts_with(R"({"ph")") || line.starts_with(R"({"ph":"M")")) continue;
        std::erase_if(line, [](char c) { return c == '"' || c == '{' || c == '}'; });
        for (const std::string_view key : {"ph:", "cat:", "name:", "pid:1,tid:", "ts:", "dur:", "args:", ".000"}) {
            for (size_t at = line.find(key); at != std::string::npos; at = line.find(key)) line.erase(at, key.size());
        }
        if (line.ends_with(',')) line.pop_back();
        std::replace(line.begin(), line.end(), ',', ' ');
        lines.push_back(line);
    }
    return lines;
}

TEST(TraceFormat, ADependencyIsAFlowBetweenTheStartsOfTwoSlices) {
    ScriptedCapture capture;
    capture.Submit(1, 70, "load").Submit(2, 80, "parse", {70}, SubmitValue({}, JobKind::Plain, 1, 0)).Run(9, 12, 80);
    capture.On(2).At(3, Steal, 70, {}, 1).Run(4, 7, 70).At(8, Enqueue, 80, {}, 2);
    capture.stretch.statistics = {{"submittedJobs", 2}};
    EXPECT_EQ(capture.Json(), R"({"traceEvents":[
{"ph":"M","name":"process_name","pid":1,"tid":1,"args":{"name":"ChikaJobs","chikajobsVersion":1}},
{"ph":"M","name":"thread_name","pid":1,"tid":1,"args":{"name":"Main","role":"main"}},
{"ph":"M","name":"thread_name","pid":1,"tid":2,"args":{"name":"Thread 2","role":"worker"}},
{"ph":"i","cat":"scheduler","name":"Jobs.Enqueue","pid":1,"tid":1,"ts":1.000,"args":{"job":1,"queue":"local"}},
{"ph":"i","cat":"scheduler","name":"Jobs.Steal","pid":1,"tid":2,"ts":3.000,"args":{"job":1,"victim":1}},
{"ph":"X","cat":"job","name":"load","pid":1,"tid":2,"ts":4.000,"dur":3.000,"args":{"job":1}},
{"ph":"i","cat":"scheduler","name":"Jobs.Enqueue","pid":1,"tid":2,"ts":8.000,"args":{"job":2,"queue":"mainThread"}},
{"ph":"X","cat":"job","name":"parse","pid":1,"tid":1,"ts":9.000,"dur":3.000,"args":{"job":2,"submitted":2.000,)"
                              R"("submittedOn":1,"target":"mainThread","priority":"high"}},
{"ph":"s","cat":"dependency","name":"after","pid":1,"tid":2,"ts":4.000,"id":1},
{"ph":"f","cat":"dependency","name":"after","pid":1,"tid":1,"ts":9.000,"id":1,"bp":"e"}
],
"chikajobs":{"version":1,"duration":12.000,"droppedEvents":0,"completeFrom":0.000,"completeUntil":12.000,)"
                              R"("statistics":{"submittedJobs":2}}}
)");
}

TEST(TraceFormat, EdgesThatCoincideAreMovedApart) {
    ScriptedCapture capture;
    capture.At(1, Start, 1, "outer").Run(1, 1, 2, "inner").At(1, Complete, 1);
    EXPECT_EQ(Brief(capture), (Lines{"X job outer 1 1 0.006 job:1", "X job inner 1 1.002 0.002 job:2"}));
}

TEST(TraceFormat, AChildRunInPlaceNestsInItsParentsWait) {
    ScriptedCapture capture;
    capture.At(1, Start, 1, "a").Submit(2, 2, "b").At(2, Parent, 2, {}, 1);
    capture.At(3, WaitBegin, 2).Run(4, 5, 2).At(6, WaitEnd, 2).At(7, Complete, 1);
    EXPECT_EQ(Brief(capture), (Lines{"X job a 1 1 6 job:1", "i scheduler Jobs.Enqueue 1 2 job:2 queue:local",
                                     "X wait Jobs.Wait 1 3 3 for:2", "X job b 1 4 1 job:2 parent:1 scheduledBy:1"}));
}

TEST(TraceFormat, AParkedJobHasASliceForEachStretchInsideTheThreadsOwnWait) {
    ScriptedCapture capture;
    capture.At(1, WaitBegin, 1).At(2, Start, 1, "a").At(3, WaitBegin, 2).Switch(4, 9).Run(5, 6, 2, "b");
    capture.Switch(7, 0).At(8, WaitEnd, 2).At(9, Complete, 1).At(10, WaitEnd, 1);
    EXPECT_EQ(Brief(capture),
              (Lines{"X wait Jobs.Wait 1 1 9 for:1", "X job a 1 2 2.002 job:1 parked:true parkedFor:2",
                     "X wait Jobs.Wait 1 3 1 for:2 parked:true parkedFor:2", "X job b 1 5 1 job:2",
                     "X job a 1 7 2 job:1 resumes:2", "X wait Jobs.Wait 1 7.002 0.998 for:2 resumes:3"}));
}

TEST(TraceFormat, AFlowEntersALoopsFirstChunkAndLeavesTheOneThatEndsLast) {
    ScriptedCapture capture;
    capture.Run(1, 2, 1, "before").At(2, Dependency, 2, {}, 1).At(2, Dependency, 3, {}, 2);
    capture.Run(3, 4, 2, "loop", 1).Run(6, 7, 2, "loop", 3).Run(10, 11, 3, "after").On(2).Run(5, 9, 2, "loop", 2);
    EXPECT_EQ(
        Brief(capture),
        (Lines{"X job before 1 1 1 job:1", "X job loop 1 3 1 job:2 chunk:0", "s dependency after 1 1 id:1",
               "f dependency after 1 3 id:1 bp:e", "X job loop 2 5 4 job:2 chunk:1", "X job loop 1 6 1 job:2 chunk:2",
               "X job after 1 10 1 job:3", "s dependency after 2 5 id:2", "f dependency after 1 10 id:2 bp:e"}));
}

TEST(TraceFormat, AJobThatNeverRanHasAMinimalSliceAndNoFlowPointsBackInTime) {
    ScriptedCapture capture;
    capture.At(0, Dependency, 1, {}, 2).At(1, Cancel, 1, "late").Run(2, 3, 2, "bad");
    capture.At(4, Fail, 2, "bad", InternText("no \"file\""));
    EXPECT_THAT(Brief(capture), testing::ElementsAre("X job late 1 1 0.004 job:1 neverRan:true after:[2]",
                                                     "i scheduler Jobs.Cancel 1 1.002 job:1", "X job bad 1 2 1 job:2",
                                                     testing::StartsWith("i scheduler Jobs.Fail 1 4 job:2")));
    EXPECT_THAT(capture.Json(), testing::HasSubstr(R"("error":"no \"file\"")"));
}

TEST(TraceFormat, AJobThatHasNotStartedIsDescribedByItsSubmission) {
    ScriptedCapture capture;
    capture.Submit(1, 1, "queued").Submit(2, 2, "blocked", {1});
    EXPECT_EQ(Brief(capture), (Lines{"i scheduler Jobs.Enqueue 1 1 job:1 queue:local queued",
                                     "i scheduler Jobs.Submit 1 2 job:2 blocked submitted:2 submittedOn:1 after:[1]"}));
}

TEST(TraceFormat, SlicesAreCutWhereTheRecordBeginsAndEnds) {
    ScriptedCapture capture;
    capture.At(5, Frame).At(6, Complete, 1).At(7, ScopeEnd, 0, "update").At(8, SleepBegin);
    capture.LoseBeginning();
    capture.stretch.endNs = 20000;
    EXPECT_EQ(Brief(capture),
              (Lines{"X scope update 1 5 2 cutStart:true", "X job (unnamed) 1 5.002 0.998 job:1 cutStart:true",
                     "i frame Frame 1 5.004 s:g number:0", "X sleep Jobs.Sleep 1 8 12 cutEnd:true"}));
    EXPECT_THAT(capture.Json(), testing::HasSubstr(R"("completeFrom":5.000)"));

    capture.LoseEnd();
    EXPECT_EQ(Brief(capture).back(), "X sleep Jobs.Sleep 1 8 0.002 cutEnd:true");
}

TEST(TraceFormat, ARecordThatBeginsOnASpareStackFindsItAgainThoughAnotherWaitsForTheSame) {
    ScriptedCapture capture;
    capture.At(1, Start, 1, "a").At(2, WaitBegin, 3).Switch(3, 0, 77).At(4, WaitEnd, 3).At(5, Complete, 2);
    capture.Switch(6, 77).At(7, WaitEnd, 3).At(8, Complete, 1);
    EXPECT_THAT(Brief(capture), testing::IsSupersetOf({"X job (unnamed) 1 3.004 1.996 job:3 cutStart:true",
                                                       "X job a 1 6 2 job:1 resumes:1"}));
}

TEST(TraceFormat, AScopeLeftOpenEndsWithItsJob) {
    ScriptedCapture capture;
    capture.At(1, Start, 1, "a").At(2, ScopeBegin, 0, "s").At(3, Complete, 1);
    capture.At(4, Start, 2, "b").At(5, ScopeEnd, 0, "s").At(6, Complete, 2);
    EXPECT_EQ(Brief(capture), (Lines{"X job a 1 1 2.002 job:1", "X scope s 1 2 1", "X job b 1 4 2 job:2"}));
}

TEST(TraceFormat, NamesStayValidJsonStrings) {
    ScriptedCapture capture;
    capture.Run(1, 2, 1, "\"\\\n\xe6\xb8\xb2|\xff|\xc0\x80|\xed\xa0\x80|\xe6\xb8");
    EXPECT_THAT(capture.Json(),
                testing::HasSubstr("\"\\\"\\\\\\u000a\xe6\xb8\xb2|\xef\xbf\xbd|\xef\xbf\xbd\xef\xbf\xbd|"
                                   "\xef\xbf\xbd\xef\xbf\xbd\xef\xbf\xbd|\xef\xbf\xbd\xef\xbf\xbd\""));
}

}  // namespace
}  // namespace chika::profiler::detail
