#include "report/views.hpp"

#include "support/tests/testing.hpp"

namespace chika::bench {
namespace {

Case& AddRounds(Results& results, const char* scenario, const char* engine, std::initializer_list<double> timesNs) {
    Case& measured = results.cases.emplace_back();
    measured.scenario = scenario;
    measured.engine = engine;
    for (const double time : timesNs) measured.wallNs.AddProcess({time});
    return measured;
}

// The machine's speed changes from round to round, and one of our rounds is disturbed.
Results ThreeEngines() {
    Results results;
    AddRounds(results, "win", "chika", {100, 200, 300, 4000, 500});
    AddRounds(results, "win", "tbb", {400, 800, 1200, 1600, 2000});
    AddRounds(results, "win", "openmp", {200, 400, 600, 800, 1000}).emulated = {"a queue"};
    AddRounds(results, "loss", "chika", {90, 100, 110, 120, 130});
    AddRounds(results, "loss", "tbb", {100, 100, 100, 100, 100});
    Case& skipped = AddRounds(results, "loss", "openmp", {});
    skipped.status = CaseStatus::Skipped;
    skipped.message = "it cannot";
    return results;
}

std::vector<std::string> LastColumn(const Section& section) {
    return section.table.Columns().back().cells;
}

// The second interval is exp(mean(ln 1, ln 1.1, ln 1.2) -+ 4.303 * sqrt(0.03327 / 6)).
TEST(Views, ARatioPairsTheRoundsAndIgnoresADisturbedOne) {
    EXPECT_THAT(LastColumn(Tabulate(ThreeEngines(), View::Ratios).at(0)),
                ElementsAre("ours / the best other (95%)", "0.50 (0.50 to 0.50)", "1.10 (0.80 to 1.51)"));
    const Results results = ThreeEngines();
    EXPECT_TRUE(RatiosAreWithin(std::span(results.cases).first(3), 0.01));
    EXPECT_FALSE(RatiosAreWithin(results.cases, 0.3));
}

TEST(Views, ARatioNamesTheWinnerThatTheMediansName) {
    Results results;
    AddRounds(results, "drifting", "chika", {50, 60, 103, 110, 120});
    AddRounds(results, "drifting", "tbb", {70, 80, 100, 150, 160});
    EXPECT_THAT(LastColumn(Tabulate(results, View::Summary).at(0)).at(1), testing::StartsWith("1.03 ("));
}

TEST(Views, TheSummaryNamesLossesAndWhatWasSkippedOrEmulated) {
    const std::vector<Section> sections = Tabulate(ThreeEngines(), View::Summary);
    ASSERT_EQ(sections.size(), 2U);
    EXPECT_THAT(LastColumn(sections[0]), ElementsAre(HasSubstr("mean"), HasSubstr("0.52 ("), HasSubstr("0.50 (")));
    EXPECT_THAT(sections[1].table.Columns().front().cells, ElementsAre("case", "loss"));
    EXPECT_THAT(sections[1].Render(), AllOf(HasSubstr("Emulated on openmp: a queue."),
                                            HasSubstr("loss: skipped on openmp: it cannot."), HasSubstr("5 rounds")));
}

TEST(Views, TheFloorAndOurOwnPlainFormsAreReferencesAndNoRivals) {
    Results results;
    AddRounds(results, "loop", "chika", {120});
    AddRounds(results, "loop", "tbb", {240});
    AddRounds(results, "loop", "floor", {100});
    AddRounds(results, "invoked-loop", "chika", {30});
    for (const auto& [grain, time] : {std::pair("1", 400.0), {"8", 200.0}, {"\"auto\"", 210.0}}) {
        AddRounds(results, "sweep", "chika", {time}).parameters = {{"grain", grain}};
    }
    const std::vector<Section> sections = Tabulate(results, View::Ratios);
    EXPECT_EQ(LastColumn(sections.at(0)).at(1), "0.50");
    EXPECT_THAT(sections.at(1).table.Columns()[1].cells, ElementsAre("beside", "floor", "loop", "sweep grain=8"));
    EXPECT_THAT(LastColumn(sections.at(1)), ElementsAre(HasSubstr("that"), "1.20", "0.25", "1.05"));
}

TEST(Views, TheLoadIsCpuTimeOverWallTime) {
    Results results;
    AddRounds(results, "idle", "chika", {1000}).cpuNs.AddProcess({5});
    EXPECT_THAT(LastColumn(Tabulate(results, View::Load).at(0)), ElementsAre("chika", "0.50%"));
}

}  // namespace
}  // namespace chika::bench
