#include "measure/tracing.hpp"

#include <chika/trace.hpp>
#include <map>

#include "engines/registry.hpp"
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
void ExpectTraceFollowsGraph(Scenario scenario, std::string_view engine = kChikaEngine) {
    std::vector<Node>& nodes = scenario.steps.at(0).nodes;
    for (Node& node : nodes) node.name.clear();
    const ScratchFolder folder;
    const std::string text = WriteScenario(scenario);
    EXPECT_EQ(RecordTrace({text, "s.json", {}, std::string(engine), 3, {2, 4}, {.warmUpNs = 0}}, folder / "t.json"),
              0U);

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

TEST(Tracing, ShowsExactlyTheNodesAndEdgesOnEveryEngine) {
    const Scenario scenario = ReadScenario(R"({"steps": [{"type": "dag", "work": "20us", "nodes": [
        {"id": "a"}, {"id": "b", "after": "a"}, {"id": "c", "after": "a"}, {"id": "\"d\"", "after": ["b", "c"]}, {"id": "e"}]}]})");
    for (const EngineKind& kind : Engines()) {
        SCOPED_TRACE(kind.name);
        ExpectTraceFollowsGraph(scenario, kind.name);
    }
}

trace::Trace TraceOn(std::string_view engine, std::string_view scenario) {
    const ScratchFolder folder;
    RecordTrace({scenario, "s.json", {}, std::string(engine), 2, {2, 4}, {.warmUpNs = 0}}, folder / "t.chika");
    return trace::ReadTrace(PathOf(folder / "t.chika"));
}

std::vector<std::string_view> OursAndThePeers() {
    std::vector<std::string_view> engines{kChikaEngine};
    for (const EngineKind& kind : Engines()) {
        if (!kind.library.empty()) engines.push_back(kind.name);
    }
    return engines;
}

TEST(Tracing, ShowsThreadsLoopsAndLocksOnEveryEngine) {
    for (const std::string_view engine : OursAndThePeers()) {
        SCOPED_TRACE(engine);
        const trace::Trace trace = TraceOn(engine, R"({"frames": 3, "threads": ["Render"], "steps": [
            {"id": "cull", "type": "parallelFor", "count": 10, "grain": 2, "lock": "Heap", "afterPrevious": "draw"},
            {"id": "draw", "type": "job", "on": "Render", "after": "cull"},
            {"id": "load", "type": "job", "background": true, "target": "background", "every": 3}]})");
        std::map<std::string, uint32_t> tasks;
        for (const trace::Slice& slice : trace.slices) {
            if (slice.kind != trace::SliceKind::Job || slice.neverRan) continue;
            const std::string& name = trace.names[slice.name];
            tasks[name] += slice.count;
            EXPECT_EQ(trace.threads[slice.thread].name == "Render", name == "draw") << name;
        }
        EXPECT_EQ(std::tuple(tasks["cull"], tasks["draw"], tasks["load"]), std::tuple(15U, 3U, 1U));
        EXPECT_EQ(trace.lockHolds.size(), 15U);
        EXPECT_EQ(trace::Frames(trace).size(), 3U);
        EXPECT_EQ(std::ranges::count(trace.threads, trace::ThreadRole::Main, &trace::Thread::role), 1);
        EXPECT_LE(std::ranges::count(trace.threads, trace::ThreadRole::Worker, &trace::Thread::role), 2);
        EXPECT_THAT(trace.warnings, IsEmpty());
    }
}

TEST(Tracing, ShowsWhatAFailureSkippedOnEveryEngine) {
    for (const std::string_view engine : OursAndThePeers()) {
        const trace::Trace trace = TraceOn(engine, R"({"steps": [{"type": "dag", "nodes": [{"id": "a", "fail": true},
            {"id": "b", "after": "a"}, {"id": "c", "after": "b"}, {"id": "d", "after": "c", "failurePolicy": "runAnyway"}]}]})");
        std::map<std::string, trace::JobOutcome> outcomes;
        for (const trace::Job& job : trace.jobs) outcomes[trace.names[job.name]] = job.outcome;
        using enum trace::JobOutcome;
        const decltype(outcomes) expected{{"a", Failed}, {"b", Cancelled}, {"c", Cancelled}, {"d", Completed}};
        EXPECT_EQ(outcomes, expected) << engine;
    }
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
