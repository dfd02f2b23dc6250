#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "scenario/patterns.hpp"
#include "scenario/scenario_file.hpp"
#include "scenario/words.hpp"
#include "scenario/writer.hpp"
#include "support/files.hpp"
#include "support/json.hpp"
#include "support/tests/testing.hpp"

namespace chika::bench {
namespace {

std::string ScenarioRefusal(const std::string& text) {
    return RefusalOf([&] { ReadScenario(text, "s.json"); });
}

TEST(Scenario, ReadsAsMeantHoweverItIsTyped) {
    const Scenario clean = ReadScenario(R"({"framePeriod": "1ms", "steps": [
        {"id": "7", "type": "job", "target": "mainThread"},
        {"type": "parallelFor", "count": 1000000, "grain": 128, "work": "10us", "after": ["7"]}]})");
    const Scenario typed = ReadScenario(
        "\xef\xbb\xbf// a comment\r\n"
        R"({"Frame_Period": "1000 us", "STEPS": [
        {"type": "parallel-for", "count": 1e6, "grain": 128.0, "work": {"time": "10 µs"}, "after": 7, "name": null},
        /* listed last */ {"id": 7, "Type": "Job", "target": "MAIN_THREAD"}]})");
    EXPECT_EQ(typed, clean);
    EXPECT_EQ(clean.steps[1].work.timeNs, 10e3);
    EXPECT_THAT(clean.steps[1].after, ElementsAre(0));
}

TEST(Scenario, RefusesAStepWithThePlaceAndTheCure) {
    const std::pair<const char*, const char*> kCases[] = {
        {R"({"type": "burst", "cuont": 1})", "s.json:1: steps[0].cuont: unknown key 'cuont'; did you mean 'count'?"},
        {R"({"type": "brust"})", "steps[0].type: unknown word 'brust'; did you mean 'burst'?"},
        {R"({"type": "burst"})", "a burst step needs \"count\""},
        {R"({"type": "burst", "count": 1.5})", "expected a whole number"},
        {R"({"type": "burst", "count": "8"})", "expected a number, but found the text '8'"},
        {R"({"type": "burst", "count": 1, "grain": 2})", "'grain' does not apply to a burst step"},
        {R"({"type": "burst", "count": "$n"})", "\"parameters\" has no 'n'"},
        {R"({"type": "job", "work": 5})", "steps[0].work: 5 needs a unit"},
        {R"({"type": "job", "work": "1us", "Work": "2us"})", "the key 'Work' is repeated"},
        {R"({"type": "job", "work": {"time": "1us", "spread": 1}})", "without a \"distribution\""},
        {R"({"type": "job", "id": "load"}, {"type": "job", "after": ["laod"]})", "did you mean 'load'?"},
        {R"({"type": "job", "id": "a"}, {"type": "job", "id": "a"})", "steps[1]: another step already has the id 'a'"},
        {R"({"type": "job", "id": "a", "after": "a"})", "'a' -> 'a'"},
        {R"({"type": "dag", "nodes": [{"id": "x", "after": "a"}, {"id": "a", "after": "b"}, {"id": "b", "after": "a"}]})",
         "nodes[1]: a cycle, in which each waits for the next: 'a' -> 'b' -> 'a'"},
        {R"({"type": "dag", "pattern": "fft", "width": 6})", "power of two"},
        {R"({"type": "dag", "pattern": "chain", "nodes": [{}]})", "'pattern' does not apply"},
        {R"({"type": "burst", "count": 1e18})", "over the limit of 10,000,000"},
        {R"({"type": "forkJoin", "depth": 32, "fanout": 1000})", "over the limit of 100,000,000"},
        {R"({"type": "dag", "pattern": "allToAll", "width": 1e5, "depth": 2})", "over the limit of 50,000,000"},
        {R"({"type": "job", "work": "1e9s"})", "over the limit of 3600 s"},
        {"", "the list is empty"},
    };
    for (const auto& [steps, message] : kCases) {
        EXPECT_THAT(ScenarioRefusal(fmt::format(R"({{"steps": [{}]}})", steps)), HasSubstr(message));
    }
}

TEST(Scenario, RefusesOtherFilesAndNewerVersionsFirst) {
    EXPECT_THAT(ScenarioRefusal(R"({"future": 1, "version": 2})"), HasSubstr("version 2 is newer"));
    EXPECT_THAT(ScenarioRefusal(R"({"workflow": {}})"), HasSubstr("import"));
}

TEST(Scenario, SortsALongChainListedBackwards) {
    constexpr int kLength = 20'000;
    std::string nodes;
    for (int i = kLength - 1; i > 0; --i) nodes += fmt::format(R"({{"id": {}, "after": {}}},)", i, i - 1);
    const Scenario scenario = ReadScenario(R"({"steps": [{"type": "dag", "nodes": [)" + nodes + R"({"id": 0}]}]})");
    EXPECT_EQ(scenario.steps[0].nodes.front().id, "0");
    EXPECT_THAT(scenario.steps[0].nodes.back().after, ElementsAre(kLength - 2));
}

TEST(Sweep, MultipliesListsAndYieldsToSettings) {
    const ScenarioFile file(R"({"parameters": {"n": [1, 2.0], "cost": ["1us", {"time": "2us"}], "pin": true, "idle": 0},
        "scheduler": {"pinWorkers": "$pin"}, "steps": [{"type": "burst", "count": "$n", "work": "$Cost"}]})",
                            "s.json");
    ASSERT_EQ(file.Points().size(), 4U);
    EXPECT_EQ(Describe(file.Points()[2]), "n=2 cost=1us pin=true idle=0");
    EXPECT_EQ(file.Resolve(file.Points()[3]).steps[0].work.timeNs, 2000);
    EXPECT_TRUE(file.Resolve(file.Points()[0]).scheduler.pinWorkers);
    EXPECT_THAT(file.UnusedParameters(), ElementsAre("idle"));

    const Sweep settings[] = {ParseSetting("N = 16, 1e2,16"),
                              ParseSetting(R"(cost={"time": "3us", "kernel": "sleep"})")};
    const auto points = file.Points(settings);
    ASSERT_EQ(points.size(), 2U);
    EXPECT_EQ(file.Resolve(points[1]).steps[0].count, 100U);
    EXPECT_EQ(file.Resolve(points[1]).steps[0].work.kernel, Kernel::Sleep);

    const Sweep bad[] = {ParseSetting("cost=3")};
    EXPECT_THAT(RefusalOf([&] { file.Resolve(file.Points(bad)[0]); }),
                HasSubstr("s.json: parameter 'cost': 3 needs a unit"));
    for (const char* text : {"n", "n=", "=1", "n=1,", "n=1,000"}) EXPECT_THROW(ParseSetting(text), InputError) << text;
}

TEST(Sweep, IsRefusedWhenAbsurd) {
    std::string parameters;
    for (int i = 0; i < 60; ++i) parameters += fmt::format(R"({}"p{}": [1, 2, 3])", i > 0 ? "," : "", i);
    EXPECT_THAT(ScenarioRefusal(R"({"steps": [{"type": "job"}], "parameters": {)" + parameters + "}}"),
                HasSubstr("over the limit of 10,000"));
}

using Graph = std::vector<std::vector<uint32_t>>;

Graph GraphOf(Pattern pattern, uint32_t width, uint32_t depth) {
    Step step;
    step.pattern = pattern;
    step.width = width;
    step.depth = depth;
    Graph graph;
    double dependencies = 0;
    ExpandPattern(step, 1, [&](std::span<const uint32_t> after) {
        const std::set<uint32_t> distinct(after.begin(), after.end());
        graph.emplace_back(distinct.begin(), distinct.end());
        dependencies += static_cast<double>(distinct.size());
    });
    EXPECT_EQ(PatternSize(step).tasks, graph.size()) << WordFor(pattern);
    EXPECT_EQ(PatternSize(step).dependencies, dependencies) << WordFor(pattern);
    return graph;
}

TEST(Patterns, HaveTheDocumentedEdges) {
    EXPECT_EQ(GraphOf(Pattern::Chain, 2, 2), (Graph{{}, {}, {0}, {1}}));
    EXPECT_EQ(GraphOf(Pattern::Stencil, 3, 2), (Graph{{}, {}, {}, {0, 1}, {0, 1, 2}, {1, 2}}));
    EXPECT_EQ(GraphOf(Pattern::Tree, 100, 3), (Graph{{}, {0}, {0}, {1}, {1}, {2}, {2}}));
    EXPECT_EQ(GraphOf(Pattern::Wavefront, 2, 2), (Graph{{}, {0}, {0}, {1, 2}}));
    EXPECT_EQ(GraphOf(Pattern::AllToAll, 2, 2), (Graph{{}, {}, {0, 1}, {0, 1}}));
    EXPECT_EQ(GraphOf(Pattern::Fft, 4, 3),
              (Graph{{}, {}, {}, {}, {0, 1}, {0, 1}, {2, 3}, {2, 3}, {4, 6}, {5, 7}, {4, 6}, {5, 7}}));
}

TEST(Patterns, AFrameHasOneFirstJobOneLastJobAndAboutThatManySystems) {
    std::set<size_t> systemCounts;
    for (int seed = 0; seed < 50; ++seed) {
        const Scenario scenario = ReadScenario(R"({"seed": )" + std::to_string(seed) + R"(, "steps": [
            {"type": "dag", "pattern": "frame", "width": 12, "work": "130us"}]})");
        const std::vector<Node>& nodes = scenario.steps[0].nodes;
        std::set<std::string> firstStages;
        std::set<uint32_t> followed;
        for (const Node& node : nodes) {
            EXPECT_EQ(node.after.empty(), &node == &nodes.front());
            EXPECT_THAT(node.work.timeNs, testing::AnyOf(130e3, testing::DoubleEq(25e3)));
            if (node.name.ends_with(".1")) firstStages.insert(node.name);
            followed.insert(node.after.begin(), node.after.end());
        }
        EXPECT_EQ(followed.size(), nodes.size() - 1);
        systemCounts.insert(firstStages.size());
        EXPECT_EQ(ReadScenario(WriteScenario(scenario)).steps[0].nodes.size(), nodes.size());
    }
    EXPECT_THAT(systemCounts, ElementsAre(9, 10, 11, 12, 13, 14, 15));
}

TEST(Patterns, HaveTheSizeThatLimitsAreCheckedAgainst) {
    for (size_t pattern = 0; pattern < static_cast<size_t>(Pattern::Frame); ++pattern) {
        for (const uint32_t width : {1, 2, 8})
            EXPECT_THAT(GraphOf(static_cast<Pattern>(pattern), width, 6), Not(IsEmpty()));
    }
}

TEST(ScenarioWriter, WritesWhatReadsBackTheSame) {
    const std::string sample = ReadFile(CHIKA_SOURCE_DIR "/app/scenario/tests/scenario-v1.json");
    const Scenario scenario = ReadScenario(sample);
    EXPECT_EQ(scenario.name, "$<script>|=1+1");
    EXPECT_EQ(ReadScenario(WriteScenario(scenario)), scenario);
}

TEST(Schema, NamesEveryKeyAndKeyword) {
    const JsonDocument schema(ReadFile(CHIKA_SOURCE_DIR "/scenarios/schema/scenario.schema.json"), "schema");
    const JsonValue definitions = schema.Root().At("definitions");
    const auto expectKeys = [](JsonValue object, Words keys) {
        std::vector<std::string_view> named;
        for (const JsonValue property : object.At("properties")) named.push_back(property.Key());
        EXPECT_THAT(named, testing::UnorderedElementsAreArray(keys));
    };
    expectKeys(schema.Root(), kScenarioKeys);
    expectKeys(definitions.At("scheduler"), kSchedulerKeys);
    expectKeys(definitions.At("expect"), kExpectKeys);
    expectKeys(definitions.At("step"), kStepKeys);
    expectKeys(definitions.At("node"), kNodeKeys);
    expectKeys(definitions.At("detailedWork"), kWorkKeys);
    for (const Words words :
         {WordsOf(StepType{}), WordsOf(Pattern{}), WordsOf(Kernel{}), WordsOf(Distribution{}), WordsOf(Target{}),
          WordsOf(Priority{}), WordsOf(FailurePolicy{}), WordsOf(BurstSource{})}) {
        EXPECT_THAT(definitions.Dump(), HasSubstr(fmt::format(R"("enum":["{}"])", fmt::join(words, "\",\""))));
    }
}

}  // namespace
}  // namespace chika::bench
