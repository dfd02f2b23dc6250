#include <chika/trace/analysis.hpp>
#include <chika/trace/detail/replay.hpp>
#include <chika/trace/predict.hpp>

#include "scripted_trace.hpp"

#include <random>

namespace chika::trace {
namespace {

using detail::ReplayNode;

// Each node as "name microseconds < the names of what it comes after".
std::vector<std::string> ReplayOf(const ScriptedCapture& capture) {
    const Trace trace = ReadText(capture.Json());
    const std::vector<ReplayNode> nodes = detail::BuildReplay(trace, DefaultRange(trace));
    const auto describe = [&](const ReplayNode& node) {
        if (node.kind == ReplayNode::Kind::Join) return std::string("join");
        const std::string name = node.kind == ReplayNode::Kind::Outside ? "outside" : trace.names[node.name];
        return name + std::to_string((node.workNs + 500) / 1000) +
               (node.count == 0 ? "" : "/" + std::to_string(node.count));
    };
    std::vector<std::string> lines;
    for (const ReplayNode& node : nodes) {
        std::vector<std::string> after;
        after.reserve(node.after.size());
        for (const uint32_t before : node.after) after.push_back(describe(nodes[before]));
        std::sort(after.begin(), after.end());
        std::string& line = lines.emplace_back(describe(node));
        for (const std::string& before : after) line += " <" + before;
    }
    std::sort(lines.begin(), lines.end());
    return lines;
}

TEST(Replay, APlainGraphComesBackAsItWas) {
    ScriptedCapture capture;
    capture.Submit(0, 1, "a").Submit(1, 2, "b").Submit(2, 3, "c", {1, 2}).Submit(3, 4, "d", {1, 2});
    capture.At(4, WaitBegin, 3).Run(5, 6, 1).Run(7, 9, 2).Run(10, 13, 3).At(14, WaitEnd, 3).Wait(15, 20, 4);
    capture.On(2).Run(10, 19, 4);
    EXPECT_THAT(ReplayOf(capture), ElementsAre("a1", "b2", "c3 <a1 <b2", "d9 <a1 <b2"));
}

TEST(Replay, AGraphsNodeDoesNotWaitForTheChildrenOfTheOneBefore) {
    ScriptedCapture capture;
    capture.Submit(0, 2, "a").At(0, Parent, 2, {}, 1).At(1, Start, 2).Submit(3, 3, "child").At(3, Parent, 3, {}, 2);
    capture.At(3, Complete, 2).Submit(3, 4, "b").At(3, Parent, 4, {}, 1).At(3, Dependency, 4, {}, 2).Run(4, 9, 4);
    capture.On(2).Run(4, 24, 3);
    EXPECT_THAT(ReplayOf(capture), ElementsAre("a2", "b5 <a2", "child20 <a2"));
    EXPECT_EQ(Analyze(ReadText(capture.Json())).criticalPathNs, 22'000);
}

TEST(Replay, AJobIsSplitWhereItWaitsAndWhereMuchWorkFollowsASpawn) {
    ScriptedCapture capture;
    capture.At(0, Start, 1, "p").Submit(10, 2, "x").Submit(11, 3, "y").At(31, WaitBegin, 2).Run(32, 37, 2);
    capture.At(38, WaitEnd, 2).At(42, Complete, 1).Run(43, 49, 3);
    EXPECT_THAT(ReplayOf(capture), ElementsAre("p11", "p20 <p11", "p4 <p20 <x5", "x5 <p11", "y6 <p11"));
}

TEST(Replay, TheMainThreadsWaitsBecomeJoinsAndItsOwnTimeNodes) {
    ScriptedCapture capture;
    capture.Submit(0, 1, "a").Submit(1, 2, "b").Wait(2, 10, 1).Wait(10, 11, 2).Submit(12, 3, "c").Submit(13, 4, "d");
    capture.Wait(14, 30, 4).Submit(130, 5, "e");
    capture.On(2).Run(2, 3, 1).Run(4, 6, 2).Run(14, 17, 3).Run(18, 22, 4).Run(131, 136, 5);
    EXPECT_THAT(ReplayOf(capture), ElementsAre("a1", "b2", "c3 <join", "d4 <join", "e5 <outside100", "join <a1 <b2",
                                               "outside100 <d4 <join"));
}

// Eight chunks between two jobs. The first chunk takes `firstUs`, and the others run in one batch of 70 us.
ScriptedCapture LoopBetweenTwoJobs(int firstUs) {
    using namespace profiler::detail;
    ScriptedCapture capture;
    capture.Submit(0, 1, "a").At(0, Submit, 2, "loop",
                                 SubmitValue(QueueKind::Local, profiler::detail::JobKind::Loop, 0, 1));
    capture.At(0, Dependency, 2, {}, 1).Submit(1, 3, "b", {2}).Run(2, 4, 1);
    capture.At(5, Start, 2, "loop", 1).At(5 + firstUs, Complete, 2, {}, 1).Run(80 + firstUs, 83 + firstUs, 3);
    capture.On(2).At(5, Start, 2, "loop", 2).At(75, Complete, 2, {}, 7);
    return capture;
}

TEST(Replay, ALoopStaysOneNodeUnlessOneChunkHoldsItUp) {
    EXPECT_THAT(ReplayOf(LoopBetweenTwoJobs(10)), testing::IsSupersetOf({"a2", "loop80/8 <a2"}));
    EXPECT_THAT(ReplayOf(LoopBetweenTwoJobs(500)), testing::Contains("loop500 <a2"));
}

// Any events in any order: nothing may crash, hang or lose work.
TEST(Replay, RandomEventsKeepTheirWorkThroughEveryAnalysis) {
    for (uint32_t seed = 0; seed < 150; ++seed) {
        std::mt19937 random(seed);
        ScriptedCapture capture;
        for (uint32_t thread = 1; thread <= 3; ++thread) {
            capture.On(thread);
            for (int time = 0; time < 40; ++time) {
                const auto kind = static_cast<profiler::detail::EventKind>(random() % (static_cast<int>(FrameEnd) + 1));
                const uint64_t job = 1 + random() % 6;
                capture.At(time, kind, job, "n", kind == SwitchStack ? random() % 3 : 1 + random() % 6);
            }
        }
        const Trace trace = ReadText(capture.Json());
        const Analysis analysis = Analyze(trace);
        int64_t replayedNs = 0;
        for (const ReplayNode& node : detail::BuildReplay(trace, analysis.range)) {
            if (node.kind != ReplayNode::Kind::Outside) replayedNs += node.workNs;
        }
        const uint32_t threads[] = {2};
        ASSERT_THAT(trace.warnings, IsEmpty()) << seed;
        ASSERT_EQ(replayedNs, analysis.workNs) << seed;
        ASSERT_LE(analysis.criticalPathNs, analysis.workNs) << seed;
        ASSERT_GE(Predict(trace, threads)[0].wallNs * 5, analysis.workNs) << seed;
    }
}

}  // namespace
}  // namespace chika::trace
