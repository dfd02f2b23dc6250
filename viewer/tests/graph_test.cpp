#include "draw/graph.hpp"

#include <random>

#include "draw/palette.hpp"
#include "samples.hpp"

namespace chika::viewer {
namespace {

FrameGraph GraphOfFrame(const RunPointer& run, size_t frame) {
    return FrameGraph({run, run->frames.at(frame), frame});
}

const FrameGraph::Node& NodeCalled(const FrameGraph& graph, std::string_view label) {
    return graph.nodes.at(
        std::ranges::find(graph.nodes, label,
                          [&](const FrameGraph::Node& node) { return graph.extent.run->LabelOf(node.job); }) -
        graph.nodes.begin());
}

// A critical edge is written with "=", and the others with a sign for their kind.
std::vector<std::string> EdgesOf(const FrameGraph& graph) {
    std::vector<std::string> edges;
    for (const auto& [from, to, kind, isCritical] : graph.edges) {
        const char sign = isCritical && kind == FrameGraph::EdgeKind::Dependency ? '=' : ">+~"[static_cast<int>(kind)];
        edges.push_back(std::string(graph.extent.run->LabelOf(graph.nodes[from].job)) + sign +
                        std::string(graph.extent.run->LabelOf(graph.nodes[to].job)));
    }
    return edges;
}

TEST(ViewerGraph, HasOneNodeForALoopAndKnowsTimesSlackAndTheCriticalPath) {
    const FrameGraph graph = GraphOfFrame(RunOfText(DiamondCapture(3)), 1);
    EXPECT_EQ(graph.Title(), "frame 501");
    EXPECT_EQ(graph.nodes.size(), 5U);
    EXPECT_THAT(EdgesOf(graph),
                UnorderedElementsAre("input>move", "input=physics", "input>sound", "move>draw", "physics=draw"));
    EXPECT_EQ(NodeCalled(graph, "move").chunks, 2U);
    EXPECT_NEAR(NodeCalled(graph, "move").timeNs, 400 * kUs, kUs);
    // With enough threads its chunks run side by side, in 200 us, while physics takes 600.
    EXPECT_NEAR(NodeCalled(graph, "move").slackNs, 400 * kUs, kUs);
    EXPECT_NEAR(NodeCalled(graph, "sound").slackNs, 850 * kUs, 2 * kUs);
    EXPECT_EQ(NodeCalled(graph, "physics").slackNs, 0);
    EXPECT_FALSE(NodeCalled(graph, "move").isCritical);
}

TEST(ViewerGraph, ALongJobThatTheFrameDoesNotWaitForAddsNoSlack) {
    using enum profiler::detail::EventKind;
    profiler::detail::ScriptedCapture capture;
    capture.On(1).At(0, Frame).Submit(0, 1, "long").Submit(0, 2, "short").Submit(0, 3, "last", {1, 2});
    capture.Submit(0, 4, "decode").At(1, WaitBegin, 3).Run(2, 102, 1).Run(102, 142, 2).Run(142, 152, 3);
    capture.At(153, WaitEnd, 3).At(154, Frame).On(2).Run(1, 900, 4);
    const FrameGraph graph = GraphOfFrame(RunOfText(capture.Compact()), 0);
    EXPECT_NEAR(NodeCalled(graph, "short").slackNs, 60 * kUs, kUs);
    EXPECT_TRUE(NodeCalled(graph, "decode").outlastsPath);
}

TEST(ViewerGraph, WaitsAndChildrenOrderJobsToo) {
    using enum profiler::detail::EventKind;
    profiler::detail::ScriptedCapture capture;
    capture.On(1).Submit(1, 1, "parent").Wait(2, 400, 1).Submit(401, 4, "later").Wait(402, 600, 4);
    capture.On(2).At(10, Start, 1).Submit(60, 2, "long").At(60, Parent, 2, {}, 1);
    capture.Submit(61, 3, "short").At(61, Parent, 3, {}, 1).At(70, Complete, 1);
    capture.Run(70, 370, 2).Run(370, 390, 3).Run(410, 590, 4);
    const RunPointer run = RunOfText(capture.Compact());
    const FrameGraph graph({run, run->trace.activity, std::nullopt});
    EXPECT_THAT(EdgesOf(graph), UnorderedElementsAre("parent+long", "parent+short", "parent~later"));
    // "later" follows the parent's children, so the short child may only grow until it is as long as the other.
    EXPECT_NEAR(NodeCalled(graph, "short").slackNs, 279 * kUs, kUs);
}

TEST(ViewerGraph, JobsWithTheSameNameAndEdgesShareANode) {
    profiler::detail::ScriptedCapture capture;
    capture.Submit(0, 1, "first").Submit(0, 2, "unit", {1}).Submit(0, 3, "unit", {1}).Submit(0, 4, "unit", {1});
    capture.Submit(0, 5, "last", {2, 3}).Run(1, 10, 1).Run(10, 20, 2).Run(20, 50, 3).Run(50, 55, 4).Run(55, 60, 5);
    const RunPointer run = RunOfText(capture.Compact());
    const FrameGraph graph({run, run->trace.activity, std::nullopt});
    EXPECT_THAT(EdgesOf(graph), ElementsAre("first=unit", "first>unit", "unit=last"));
    const FrameGraph::Node& shared = graph.nodes.at(1);
    EXPECT_EQ(shared.jobs, 2U);
    EXPECT_NEAR(shared.timeNs, 40 * kUs, 10);
    EXPECT_NEAR(run->trace.StartNs(run->trace.jobs[shared.job]), 20 * kUs, 10) << "a click selects the longest";
    for (JobIndex job = 0; job < 5; ++job)
        EXPECT_EQ(run->LabelOf(graph.nodes.at(graph.NodeOf(job)).job), run->LabelOf(job));
}

TEST(ViewerGraph, ALoopInAJobGraphIsOneNode) {
    using namespace profiler::detail;
    using enum profiler::detail::JobKind;
    ScriptedCapture capture;
    capture.Submit(0, 1, "move", {}, SubmitValue(QueueKind::Local, Plain, 0, 1) | kIsGraphNode)
        .Submit(0, 3, "cull", {1});
    capture.At(1, EventKind::Start, 1).Submit(2, 2, "move", {}, SubmitValue(QueueKind::Local, Loop, 0, 1));
    capture.At(2, EventKind::Parent, 2, {}, 1).At(3, EventKind::Complete, 1);
    capture.Run(4, 14, 2, "", 1).Run(14, 44, 2, "", 2).Run(45, 50, 3);
    const RunPointer run = RunOfText(capture.Compact());
    const FrameGraph graph({run, run->trace.activity, std::nullopt});
    EXPECT_THAT(EdgesOf(graph), ElementsAre("move=cull"));
    EXPECT_EQ(graph.nodes[0].Parts(), "2 chunks");
    EXPECT_NEAR(graph.nodes[0].timeNs, 42 * kUs, 10);
    EXPECT_NEAR(graph.nodes[0].longestNs, 32 * kUs, 10);
}

TEST(ViewerGraph, ExportsDotInWhichNamesStayText) {
    const RunPointer run = RunOfText(R"([{"ph":"X","name":"a\"]; x [\\N &lt;\\","pid":1,"tid":1,"ts":0,"dur":5}])");
    EXPECT_THAT(FrameGraph({run, run->trace.activity, std::nullopt}).ToDot(),
                HasSubstr(R"(n0 [label="a\"]; x [\\N &amp;lt;\\\n5.00 us\nslack 0 ns")"));
    const std::string dot = GraphOfFrame(RunOfText(DiamondCapture(3)), 1).ToDot();
    EXPECT_THAT(dot, testing::StartsWith("digraph \"frame 501\" {"));
    EXPECT_THAT(dot, HasSubstr("n0 -> n2 [style=solid, color=red, penwidth=2];"));
    EXPECT_THAT(dot, HasSubstr("move\\n400 us in 2 chunks"));
}

TEST(ViewerGraph, ARangeWithTooManyJobsGivesOnlyTheirNumber) {
    const RunPointer run = MadeUpRun(FrameGraph::kMostJobs + 1);
    const FrameGraph graph({run, run->trace.activity, std::nullopt});
    EXPECT_EQ(graph.jobCount, FrameGraph::kMostJobs + 1);
    EXPECT_THAT(graph.nodes, IsEmpty());
}

TEST(ViewerGraphLayout, EdgesLeadRightAndPassBetweenNodesThatDoNotOverlap) {
    std::mt19937 random(5);
    std::set<std::pair<uint32_t, uint32_t>> unique;
    for (uint32_t to = 1; to < 200; ++to) {
        for (int edge = 0; edge < 2; ++edge) unique.emplace(random() % to, to);
    }
    const GraphLayout layout = LayOutGraph(200, std::vector(unique.begin(), unique.end()));
    for (const auto& [from, to] : unique) {
        EXPECT_LT(layout.nodes[from].column, layout.nodes[to].column);
        EXPECT_GE(layout.nodes[from].column + layout.nodes[from].trunk.size() + 1, layout.nodes[to].column);
    }
    for (const GraphLayout::Node& node : layout.nodes) {
        EXPECT_GE(node.y, 0.499);
        EXPECT_LE(node.y, layout.rows - 0.499);
        for (const GraphLayout::Node& other : layout.nodes) {
            const size_t step = node.column - other.column - 1;
            if (&other != &node && other.column == node.column) {
                EXPECT_GE(std::abs(other.y - node.y), 0.999);
            } else if (other.column < node.column && step < other.trunk.size()) {
                EXPECT_GE(std::abs(other.trunk[step] - node.y), 0.5);
            }
        }
    }
}

TEST(ViewerGraphLayout, UncrossesEdges) {
    const GraphLayout layout = LayOutGraph(6, std::vector<std::pair<uint32_t, uint32_t>>{{0, 5}, {1, 4}, {2, 3}});
    for (uint32_t node = 0; node < 3; ++node) EXPECT_NEAR(layout.nodes[node].y, layout.nodes[5 - node].y, 0.001);
}

TEST(ViewerGraph, DrawsTheSelectionAndZoomsAboutThePointer) {
    View view = ViewOf(RunOfText(DiamondCapture(3)));
    view.graph = std::make_shared<const FrameGraph>(GraphOfFrame(view.sides[0].run, 0));
    SelectCalled(view, "sound");
    const GraphProjection roomy(view.graph->layout, {}, {0, 0, 900, 300}, 15);
    const GraphPicture picture = DrawGraph(view, roomy);
    EXPECT_THAT(TextsOf(picture.nodes), testing::IsSupersetOf({"move", "400 us  +400 us", "input", "100 us"}));
    const Rect rect = roomy.NodeRect(SelectedNode(view));
    EXPECT_EQ(ColourAt(picture.nodes, {rect.left - 1, rect.MiddleY()}), colours::kWhite);
    EXPECT_EQ(roomy.NodeAt({rect.left + 2, rect.MiddleY()}), SelectedNode(view));

    const GraphProjection small(view.graph->layout, {}, {0, 0, 150, 40}, 15);
    const Point at = small.At(1.25F, 1);
    const GraphProjection zoomed(view.graph->layout, small.Zoomed(2, at), small.area, 15);
    EXPECT_NEAR(zoomed.At(1.25F, 1).x, at.x, 0.01);
    EXPECT_NEAR(zoomed.At(1.25F, 1).y, at.y, 0.01);
    EXPECT_NEAR(zoomed.NodeRect(0).Width(), 2 * small.NodeRect(0).Width(), 2);
}

}  // namespace
}  // namespace chika::viewer
