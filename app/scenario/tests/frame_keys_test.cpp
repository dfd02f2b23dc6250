// The keys that describe a real frame: threads, the previous frame, locks, chance, loops and data.
#include <fmt/format.h>

#include "scenario/errors.hpp"
#include "scenario/scenario_file.hpp"
#include "scenario/size.hpp"
#include "scenario/writer.hpp"
#include "support/files.hpp"
#include "support/tests/testing.hpp"

namespace chika::bench {
namespace {

TEST(FrameKeys, EdgesFollowFromDataAsInAJobGraph) {
    const Scenario scenario = ReadScenario(R"({"steps": [{"type": "dag", "nodes": [
        {"writes": "a"}, {"reads": "a"}, {"reads": ["a", "b"]}, {"reads": "a", "writes": "a"}, {"writes": ["a", "b"]},
        {"reads": "c"}]}]})");
    std::vector<std::vector<uint32_t>> edges;
    for (const Node& node : scenario.steps[0].nodes) edges.push_back(node.after);
    EXPECT_EQ(edges, (std::vector<std::vector<uint32_t>>{{}, {0}, {0}, {1, 2}, {2, 3}, {}}));
    EXPECT_EQ(ReadScenario(WriteScenario(scenario)), scenario);
}

TEST(FrameKeys, AfterPreviousMayNameALaterStepOrItself) {
    const Scenario scenario = ReadScenario(R"({"threads": ["Render"], "steps": [
        {"id": "draw", "type": "job", "on": "Render", "after": "submit", "afterPrevious": "draw"},
        {"id": "submit", "type": "job", "afterPrevious": ["draw"]}]})");
    EXPECT_EQ(scenario.steps[1].id, "draw");
    EXPECT_EQ(scenario.steps[1].thread, 0U);
    EXPECT_THAT(scenario.steps[0].afterPrevious, ElementsAre(1));
    EXPECT_THAT(scenario.steps[1].afterPrevious, ElementsAre(1));
}

TEST(FrameKeys, LoopsAndChanceCountInTheSize) {
    const Size size = SizeOf(ReadScenario(R"({"frames": 100, "steps": [
        {"type": "dag", "chance": 0.1, "every": 2, "work": "1us", "nodes": [{}, {"count": 10, "grain": 4}]}]})"));
    EXPECT_EQ(size.tasks, 5 * (1 + 3));
    EXPECT_EQ(size.workNs, 5 * 11e3);
}

TEST(FrameKeys, AreWrittenAsTheyAreRead) {
    const ScenarioFile file(ReadFile(CHIKA_SOURCE_DIR "/scenarios/example-game.json"), "example-game.json");
    const Sweep settings[] = {ParseSetting("fogLock=Fog"), ParseSetting("spike=0.04")};
    const Scenario scenario = file.Resolve(file.Points(settings).at(0));
    EXPECT_EQ(ReadScenario(WriteScenario(scenario)), scenario);
}

TEST(FrameKeys, ThatCannotBeMeantAreRefused) {
    const std::pair<const char*, const char*> kCases[] = {
        {R"("type": "job", "on": "Rendr")", "did you mean 'Render'?"},
        {R"("type": "job", "on": "Render", "background": true)", "cannot be in the \"background\""},
        {R"("type": "job", "on": "Render", "target": "workerOnly")", "takes no \"target\""},
        {R"("type": "dag", "on": "Render", "nodes": [{"target": "mainThread"}])", "tasks for the main thread"},
        {R"("type": "burst", "count": 1, "on": "Render", "from": "worker")", "cannot come \"from\""},
        {R"("type": "job", "afterPrevious": "draw")", "no step has the id 'draw'"},
        {R"("type": "job", "chance": 2)", "write 2% as 0.02"},
        {R"("type": "dag", "nodes": [{"grain": 2}])", "'grain' does not apply to a node without a \"count\""},
        {R"("type": "dag", "nodes": [{"reads": [""]}])", "a name cannot be empty"},
        {R"("type": "dag", "nodes": [{"writes": "x", "after": "b"}, {"id": "b", "reads": "x"}])", "a cycle"},
        {R"("type": "dag", "chance": 0, "nodes": [{"count": 4e9, "grain": 1}])", "over the limit of 100,000,000"},
    };
    for (const auto& [step, message] : kCases) {
        const std::string text = fmt::format(R"({{"threads": ["Render"], "steps": [{{{}}}]}})", step);
        EXPECT_THAT(RefusalOf([&] { ReadScenario(text); }), HasSubstr(message));
    }
    EXPECT_THAT(RefusalOf([] { ReadScenario(R"({"threads": 4, "steps": [{"type": "job"}]})"); }),
                HasSubstr("--threads"));
}

TEST(Errors, AreAllListedAndEachOnce) {
    const ScenarioFile file(R"({"frames": 0, "parameters": {"n": [1, 0, 2]}, "steps": [
        {"id": "a", "type": "burst", "cuont": 1, "work": 5},
        {"type": "jbo", "after": ["a", "b"]},
        {"type": "dag", "nodes": [{"priority": "top"}, {"count": "$n"}]}]})",
                            "s.json");
    EXPECT_THAT(file.Errors(), ElementsAre(HasSubstr("frames: must be"), HasSubstr("'cuont'"),
                                           HasSubstr("needs a unit"), HasSubstr("'jbo'"), HasSubstr("'top'"),
                                           HasSubstr("no step has the id 'b'"), HasSubstr("parameter 'n'")));
    EXPECT_THAT(RefusalOf([&] { file.Resolve(file.Points()[0]); }), HasSubstr("`validate` lists 5 more errors"));
}

TEST(Errors, StopAtALimit) {
    std::string steps = "{}";
    for (size_t i = 0; i < 2 * kMostErrors; ++i) steps += ", {}";
    EXPECT_EQ(ScenarioFile(R"({"steps": [)" + steps + "]}", "s.json").Errors().size(), kMostErrors);
}

}  // namespace
}  // namespace chika::bench
