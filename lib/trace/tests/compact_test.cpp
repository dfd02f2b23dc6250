#include <chika/trace.hpp>

#include "scripted_trace.hpp"

#include <random>

namespace chika::trace {
namespace {

ScriptedCapture RandomEvents(uint32_t seed, int eventsOfEach) {
    std::mt19937 random(seed);
    ScriptedCapture capture;
    for (uint32_t thread = 1; thread <= 3; ++thread) {
        capture.On(thread);
        for (int time = 0; time < eventsOfEach; ++time) {
            const auto kind = static_cast<profiler::detail::EventKind>(random() % static_cast<int>(Lost));
            const uint64_t value = kind == Fail                           ? 0
                                   : kind == Blocked || kind == Preempted ? random() % 900
                                                                          : 1 + random() % 3;
            const bool isPlainScope = (kind == ScopeBegin || kind == ScopeEnd) && random() % 2 == 0;
            capture.At(time * 10'000, kind, isPlainScope ? 0 : 1 + random() % 6, "n" + std::to_string(random() % 3),
                       value);
        }
    }
    return capture;
}

// Every analysis, as text.
std::string FiguresOf(const Trace& trace) {
    std::ostringstream text;
    const Analysis analysis = Analyze(trace);
    text << analysis.wallNs << ' ' << analysis.workNs << ' ' << analysis.blockedNs << ' ' << analysis.preemptedNs << ' '
         << analysis.criticalPathNs << ' ' << analysis.tasks << ' ' << analysis.queueWait.maxNs << '\n';
    for (const NameTimes& times : analysis.names) text << trace.names[times.name] << ' ' << times.ownNs << '\n';
    for (const LockTimes& lock : analysis.locks)
        text << lock.holder << ' ' << lock.heldNs << ' ' << lock.waitedNs << '\n';
    for (const Prediction& each : Predict(trace, std::vector{1U, 3U})) text << each.wallNs << '\n';
    for (const Advice& advice : Advise(trace, analysis)) text << advice.finding << advice.gain << '\n';
    for (const Race& race : FindRaces(trace).races) text << race.finding << race.count << '\n';
    for (const Unfinished& each : FindUnfinished(trace).all) text << each.name << each.waitsFor.size() << '\n';
    for (const Hitch& hitch : Hitches(trace)) text << hitch.cause << hitch.lostNs << '\n';
    const std::vector<TimeRange> frames = Frames(trace);
    for (size_t frame = 0; frame < frames.size(); ++frame) {
        int64_t heldNs = 0;
        for (const HeldBy& part : AnalyzeFrame(trace, frame).heldBy) heldNs += part.ns;
        EXPECT_EQ(heldNs, frames[frame].DurationNs());
        text << FrameSentence(trace, frame) << '\n';
    }
    return text.str();
}

TEST(CompactTrace, AnyEventsAnalyseToTheFiguresOfTheirJson) {
    for (uint32_t seed = 0; seed < 200; ++seed) {
        const ScriptedCapture capture = RandomEvents(seed, 60);
        ASSERT_EQ(FiguresOf(ReadText(capture.Compact())), FiguresOf(ReadText(capture.Json()))) << "seed " << seed;
    }
}

TEST(CompactTrace, CutOffAtAnyByteOpensUpToTheCut) {
    const std::string bytes = RandomEvents(1, 100).Compact();
    constexpr size_t kHeaderSize = 9;
    for (size_t size = 1; size < kHeaderSize; ++size) {
        EXPECT_THAT([&] { ReadText(bytes.substr(0, size)); }, testing::ThrowsMessage<TraceError>(HasSubstr("cut off")));
    }
    int64_t durationNs = 0;
    for (size_t size = kHeaderSize; size < bytes.size(); ++size) {
        const Trace trace = ReadText(bytes.substr(0, size));
        ASSERT_THAT(trace.warnings, ElementsAre(HasSubstr("cut off"))) << size;
        ASSERT_GE(trace.durationNs, std::exchange(durationNs, trace.complete.endNs)) << size;
    }
    EXPECT_EQ(durationNs, ReadText(bytes).complete.endNs);
}

TEST(CompactTrace, RefusesAFewEventsThatWouldMakeVeryManySlices) {
    ScriptedCapture capture;
    capture.Switch(0, 1);
    for (int depth = 0; depth < 1000; ++depth) capture.At(0, ScopeBegin, 0, "deep");
    for (int round = 0; round < 1000; ++round) capture.Switch(1, 2).Switch(1, 1);
    EXPECT_THAT([&] { ReadText(capture.Compact()); }, testing::ThrowsMessage<TraceError>(HasSubstr("limit")));
}

}  // namespace
}  // namespace chika::trace
