// How the viewer reads a scenario and what it asks of the bench. scenario_test.sh runs one.
#include "model/scenario.hpp"

#include "samples.hpp"
#include "state/workspace.hpp"

namespace chika::viewer {
namespace {

TEST(ViewerScenario, IsToldFromATraceAndFromOtherJson) {
    EXPECT_FALSE(ReadScenario(SamplePath("level.json")));
    EXPECT_FALSE(ReadScenario(ScratchFile("results.json", R"({"cases": [{"steps": 1}]})").Path()));
    EXPECT_EQ(ReadScenario(SamplePath("scenario.json"))->description, "Two frames of a loop and a job");

    Workspace workspace;
    const ScratchFile broken("broken.json", "{\n\"steps\": [}");
    workspace.Open(0, broken.Path());
    workspace.Settle();
    EXPECT_THAT(workspace.error, HasSubstr("broken.json:2"));
    workspace.Open(1, SamplePath("scenario.json"));
    workspace.Settle();
    EXPECT_THAT(workspace.error, HasSubstr("is a scenario"));
}

TEST(ViewerScenario, RunsExactlyOneCaseAndKeepsValuesAsText) {
    const ScenarioFile file = *ReadScenario(SamplePath("scenario.json"));
    const std::string path = file.path.string();
    EXPECT_THAT(RunArguments(file, {}),
                ElementsAre("run", path, "--engine", "chika", R"(--set=work=["20us"])", "--set=count=[8]"));
    const ScenarioSettings edited{
        {{"work", R"({"time": "1us", "kernel": "memory"})"}, {"count", "$(x) --out y"}}, 1, 4};
    EXPECT_THAT(RunArguments(file, edited),
                ElementsAre("run", path, "--engine", "tbb", "--threads", "4",
                            R"(--set=work={"time": "1us", "kernel": "memory"})", "--set=count=$(x) --out y"));
    for (const char* sweep : {"1,2", "[1, 2]", R"("a", "b")"}) {
        EXPECT_THAT([&] { RunArguments(file, {{{"count", sweep}}}); },
                    testing::ThrowsMessage<std::runtime_error>(HasSubstr("takes one value")));
    }
}

TEST(ViewerScenario, ANewRunIsComparedWithTheOneBefore) {
    const auto runOf = [](int frames) {
        std::istringstream stream(DiamondCapture(frames));
        return std::make_shared<const chika::viewer::Run>(ReadTrace(stream), "scenario.json");
    };
    View view = ViewOf(runOf(2));
    view.tab = Tab::Scenario;
    view.ChooseFrame(1);
    for (const int frames : {3, 4}) view.ReplaceAndCompare(runOf(frames));
    EXPECT_EQ(view.sides[0].run->frames.size(), 4U);
    EXPECT_EQ(view.sides[1].run->frames.size(), 3U);
    EXPECT_EQ(view.Frame(), 1U);
    EXPECT_EQ(view.tab, Tab::Scenario);
}

}  // namespace
}  // namespace chika::viewer
