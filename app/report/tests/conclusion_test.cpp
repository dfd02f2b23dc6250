#include "report/conclusion.hpp"

#include "report/html/page.hpp"
#include "report/table.hpp"
#include "support/tests/testing.hpp"

namespace chika::bench {
namespace {

// Three rounds of the same time.
Case& AddTimed(Results& results, const char* engine, int grain, double timeNs, double workNs = 1000) {
    Case& measured = results.cases.emplace_back();
    measured.scenario = "loop";
    measured.parameters = {{"grain", std::to_string(grain)}};
    measured.engine = engine;
    measured.threads = measured.engine == kSerialEngine ? 1 : 2;
    measured.work = {.tasks = 10, .workNs = workNs, .checksum = ""};
    for (int round = 0; round < 3; ++round) measured.wallNs.AddProcess({timeNs});
    measured.serialNs = workNs;
    return measured;
}

std::string ConclusionOf(const Results& results) {
    return Conclusion(GroupByScenario(results.cases).at(0));
}

Results TwoEnginesAtTwoGrains() {
    Results results;
    AddTimed(results, "chika", 1, 800);
    AddTimed(results, "tbb", 1, 700).emulated = {"a queue"};
    AddTimed(results, "serial", 1, 1000);
    AddTimed(results, "chika", 8, 500);
    AddTimed(results, "tbb", 8, 600).emulated = {"a queue"};
    AddTimed(results, "serial", 8, 1000);
    return results;
}

TEST(BriefTable, HasAColumnForEachEngineAndEndsWithTheAnswer) {
    EXPECT_EQ(RenderTable(TwoEnginesAtTwoGrains()),
              "loop\n"
              "  grain  threads    chika      tbb   serial\n"
              "      1        2   800 ns  *700 ns  1.00 us\n"
              "      8        2  *500 ns   600 ns  1.00 us\n"
              "  Median times. * marks the fastest engine of a row, and any that is tied with it.\n"
              "  Best grain for chika on 2 threads: 8 (500 ns).\n"
              "  Best grain for tbb on 2 threads: 8 (600 ns).\n\n"
              "Emulated on tbb: a queue.\n\n"
              "chika with grain=8 is fastest, at 500 ns: 1.20 times as fast as tbb with grain=8.\n");
}

TEST(BriefTable, ShowsTheWinnersInColour) {
    const Results results = TwoEnginesAtTwoGrains();
    EXPECT_THAT(RenderTable(results, Detail::Brief, Colour::Yes), HasSubstr("  \x1b[1;32m*500 ns\x1b[0m   600 ns"));
    EXPECT_THAT(RenderHtml(results, {}), AllOf(HasSubstr("<td><mark class=\"winner\">500 ns</mark>"),
                                               HasSubstr("<td>600 ns</td>"), HasSubstr("\"answer\">chika with")));
}

TEST(BriefTable, PutsFrameTimesFirstAndRanksPacedCasesByThem) {
    Results results;
    for (const auto& [engine, busyNs, frameNs] : {std::tuple("chika", 900.0, 100.0), {"tbb", 800.0, 150.0}}) {
        Case& measured = AddTimed(results, engine, 1, busyNs);
        measured.busyNs = measured.wallNs;
        measured.frameNs = FrameTimes{{frameNs, 200, 300}, {}, {frameNs, frameNs, frameNs}};
    }
    EXPECT_THAT(RenderTable(results), HasSubstr("engine  threads  frame p50  frame p99  frame worst  median"));
    EXPECT_EQ(ConclusionOf(results), "chika is fastest, at 100 ns a frame: 1.50 times as fast as tbb.");
    EXPECT_THAT(RenderHtml(results, {}), AllOf(HasSubstr("Frame times"), HasSubstr("<i style=\"width:50.0%\">")));
}

TEST(BriefTable, MarksSimulatedTimesAndNamesTheirBestValue) {
    Results results;
    AddTimed(results, "chika", 1, 800).simulated = {{16, 70, 0}};
    AddTimed(results, "chika", 8, 500).simulated = {{16, 250, 0}};
    EXPECT_THAT(RenderTable(results),
                AllOf(HasSubstr("simulated on 16\n"), HasSubstr(" 250 ns\n"),
                      HasSubstr("Best grain on 16 threads, simulated from chika on 2 threads: 1 (")));
}

TEST(Conclusion, NamesNoSingleWinnerOfATie) {
    Results results;
    AddTimed(results, "chika", 1, 500);
    AddTimed(results, "tbb", 1, 505);
    AddTimed(results, "openmp", 1, 900);
    EXPECT_EQ(ConclusionOf(results), "chika and tbb tie for fastest, at 500 ns to 505 ns.");
}

TEST(Conclusion, DoesNotRankCasesThatDoDifferentWork) {
    Results results;
    AddTimed(results, "chika", 1, 800);
    AddTimed(results, "chika", 2, 1000, 2000);
    EXPECT_EQ(ConclusionOf(results),
              "The speedup ranges from 1.25x for chika with grain=1 to 2.00x for chika with grain=2.");
    AddTimed(results, "tbb", 1, 800);
    AddTimed(results, "tbb", 2, 1500, 2000);
    EXPECT_EQ(ConclusionOf(results), "Of 2 combinations, chika is fastest or tied in 2 and tbb in 1.");
}

TEST(Conclusion, OfSeveralScenariosIsTheGeometricMean) {
    Results results;
    AddTimed(results, "chika", 1, 100);
    AddTimed(results, "tbb", 1, 400);
    AddTimed(results, "chika", 1, 100).scenario = "other";
    AddTimed(results, "tbb", 1, 100).scenario = "other";
    EXPECT_THAT(RenderTable(results), testing::EndsWith("chika's time is 0.50 of tbb's (geometric means).\n"));
}

}  // namespace
}  // namespace chika::bench
