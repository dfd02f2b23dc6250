#include "measure/tracing.hpp"

#include <map>

#include "scenario/scenario_file.hpp"
#include "scenario/size.hpp"
#include "scenario/workflow.hpp"
#include "scenario/writer.hpp"
#include "support/files.hpp"
#include "support/json.hpp"
#include "support/tests/testing.hpp"

namespace chika::bench {
namespace {

// For a scenario of one dag, whose nodes all have ids.
void ExpectTraceFollowsGraph(Scenario scenario) {
    std::vector<Node>& nodes = scenario.steps.at(0).nodes;
    for (Node& node : nodes) node.name.clear();
    const ScratchFolder folder;
    const std::string text = WriteScenario(scenario);
    EXPECT_EQ(RecordTrace({text, "s.json", {}, "chika", 3, {2, 4}, {.warmUpNs = 0}}, folder / "t.json"), 0U);

    const JsonDocument trace(ReadFile(folder / "t.json"), "trace");
    std::map<std::string_view, std::pair<double, double>> slices;
    size_t flows = 0;
    for (const JsonValue event : trace.Root().At("traceEvents")) {
        const std::string_view phase = event.At("ph").AsString();
        flows += phase == "s";
        if (phase != "X" || event.At("cat").AsString() != "job") continue;
        const double start = event.At("ts").AsNumber();
        EXPECT_TRUE(slices.try_emplace(event.At("name").AsString(), start, start + event.At("dur").AsNumber()).second);
    }
    EXPECT_EQ(slices.size(), nodes.size());
    EXPECT_EQ(flows, SizeOf(scenario).dependencies);
    for (const Node& node : nodes) {
        for (const uint32_t parent : node.after) {
            EXPECT_GE(slices.at(node.id).first + 1e-6, slices.at(nodes[parent].id).second) << node.id;
        }
    }
}

TEST(Tracing, ShowsExactlyTheNodesAndEdges) {
    ExpectTraceFollowsGraph(ReadScenario(R"({"steps": [{"type": "dag", "work": "20us", "nodes": [
        {"id": "a"}, {"id": "b", "after": "a"}, {"id": "c", "after": "a"}, {"id": "\"d\"", "after": ["b", "c"]}, {"id": "e"}]}]})"));
}

TEST(Tracing, PublicWorkflowsImportAndRunInOrder) {
    const char* corpus = std::getenv("CHIKA_CORPUS");
    if (corpus == nullptr) GTEST_SKIP() << "CHIKA_CORPUS is not set";
    const JsonDocument expected(ReadFile(std::string(corpus) + "/expected.json"), "expected.json");
    size_t workflows = 0;
    for (const JsonValue entry : expected.Root()) {
        if (!entry.Key().starts_with("workflows/")) continue;
        const std::string path = std::string(corpus) + '/' + std::string(entry.Key());
        SCOPED_TRACE(path);
        const Scenario scenario = ImportWorkflow(ReadFile(path), path, 10e6).scenario;
        EXPECT_EQ(SizeOf(scenario).tasks, entry.At("tasks").AsNumber());
        EXPECT_EQ(SizeOf(scenario).dependencies, entry.At("dependencies").AsNumber());
        EXPECT_NEAR(SizeOf(scenario).workNs, 10e6, 1);
        ExpectTraceFollowsGraph(scenario);
        ++workflows;
    }
    EXPECT_GT(workflows, 0U);
}

}  // namespace
}  // namespace chika::bench
