#include "check/trace_readings.hpp"

#include <map>

#include "../../../lib/profiler/tests/scripted_capture.hpp"
#include "support/files.hpp"
#include "support/tests/testing.hpp"

namespace chika::bench {
namespace {

using profiler::detail::ScriptedCapture;
using Event = profiler::detail::EventKind;
using Microseconds = std::map<std::string, double>;

Microseconds TimesIn(const ScriptedCapture& capture, Metric metric = Metric::Wall) {
    const ScratchFolder folder;
    WriteFile(folder / "out.json", capture.Json());
    Microseconds times;
    Comparison wanted;
    wanted.metric = metric;
    const std::vector<Reading> readings = ReadTraceReadings(folder / "out.json", wanted).value().readings;
    for (const Reading& reading : readings) times[reading.name] = reading.samples.at(0) / 1000;
    return times;
}

TEST(TraceReadings, GiveFrameTimesAndEachNamesTimeForAFrame) {
    ScriptedCapture capture;
    capture.Run(0, 50, 1, "load").At(100, Event::Frame).Run(110, 120, 2, "cull").At(200, Event::Frame);
    capture.Run(210, 240, 3, "cull").At(300, Event::Frame);
    EXPECT_EQ(TimesIn(capture), (Microseconds{{"frame p50", 100}, {"frame p99", 100}, {"job cull", 20}}));
    EXPECT_EQ(TimesIn(capture, Metric::FrameP99), (Microseconds{{"frame p99", 100}}));
}

TEST(TraceReadings, APacedFrameEndsAtItsEndMark) {
    ScriptedCapture capture;
    capture.At(0, Event::Frame).Run(1, 3, 1, "cull").At(40, Event::FrameEnd).At(160, Event::Frame);
    EXPECT_EQ(TimesIn(capture).at("frame p50"), 40);
}

TEST(TraceReadings, AJobIsNotChargedForItsScopesOrForWhatItWaitsFor) {
    ScriptedCapture capture;
    capture.At(0, Event::Start, 1, "outer")
        .At(10, Event::ScopeBegin, 0, "scope")
        .At(20, Event::WaitBegin, 2)
        .Run(30, 70, 2, "inner");
    capture.At(80, Event::WaitEnd, 2).At(90, Event::ScopeEnd, 0, "scope").At(100, Event::Complete, 1);
    EXPECT_EQ(TimesIn(capture),
              (Microseconds{{"whole trace", 100}, {"job outer", 20}, {"job inner", 40}, {"scope scope", 80}}));
}

TEST(TraceReadings, AScopeInsideItsNamesakeCountsOnce) {
    ScriptedCapture capture;
    capture.At(0, Event::Start, 1, "job").At(10, Event::ScopeBegin, 0, "visit").At(20, Event::ScopeBegin, 0, "visit");
    capture.At(30, Event::ScopeEnd, 0, "visit").At(40, Event::ScopeEnd, 0, "visit").At(100, Event::Complete, 1);
    EXPECT_EQ(TimesIn(capture).at("scope visit"), 30);
}

TEST(TraceReadings, LostEventsCannotPassForLessWork) {
    ScriptedCapture capture;
    capture.At(0, Event::Frame).Run(1, 50, 1, "load").At(60, Event::Frame).stretch.droppedEvents = 3;
    EXPECT_THAT(RefusalOf([&] { TimesIn(capture); }), HasSubstr("lost 3 events"));
}

}  // namespace
}  // namespace chika::bench
