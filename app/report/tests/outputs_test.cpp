#include <regex>
#include "report/csv.hpp"
#include "report/escape.hpp"
#include "report/html/page.hpp"
#include "report/markdown.hpp"
#include "report/verdicts.hpp"
#include "results/merge.hpp"
#include "support/files.hpp"
#include "support/json_writer.hpp"
#include "support/tests/testing.hpp"

namespace chika::bench {
namespace {

constexpr std::string_view kHostileName = "<script>|=1+1";

// Two values of a parameter on two engines and two thread counts, with `name` wherever a user's text can be.
Results SweepNamed(const std::string& name) {
    Results results;
    results.machine.cpu = results.build.compiler = name;
    for (const std::string& value : {name, name + "2"}) {
        for (const std::string& engine : {std::string("chika"), name}) {
            for (const uint32_t threads : {1, 2}) {
                Case& measured = results.cases.emplace_back();
                measured.scenario = name;
                measured.parameters = {{name, JsonString(value)}};
                measured.engine = engine;
                measured.threads = threads;
                measured.wallNs.AddProcess({1000.0 / threads, 1200.0 / threads});
                measured.serialNs = 1100;
                measured.unmet = {name};
            }
        }
    }
    return results;
}

Comparison ComparisonNamed(const std::string& name) {
    Comparison comparison;
    comparison.baseline = comparison.candidate = name;
    comparison.warnings = {name};
    comparison.findings = {{"steady", Verdict::Unchanged, "", Change{0, Interval{-0.01, 0.01}}, {100}, {100}},
                           {name, Verdict::Slower, "", Change{0.25, Interval{0.125, 0.5}}, {100, 100}, {120, 130}},
                           {"noisy", Verdict::Inconclusive, name}};
    return comparison;
}

TEST(UsersText, StaysTextInMarkup) {
    const std::string name(kHostileName);
    for (const std::string& output : {RenderHtml(SweepNamed(name), {name}), RenderJunit(ComparisonNamed(name))}) {
        EXPECT_THAT(output, AllOf(Not(HasSubstr("<script")), HasSubstr("&lt;script&gt;|=1+1")));
    }
    EXPECT_EQ(EscapeMarkup("\"a\"&\x01\n"), "&quot;a&quot;&amp;\\x01\\x0a");
}

TEST(UsersText, StaysTextInMarkdown) {
    const std::string name(kHostileName);
    for (const std::string& output :
         {RenderMarkdown(SweepNamed(name), {name}), RenderMarkdown(ComparisonNamed(name))}) {
        EXPECT_THAT(output, AllOf(Not(HasSubstr("<script")), Not(HasSubstr(";|")), HasSubstr("&lt;script&gt;\\|=1+1")));
    }
    EXPECT_EQ(EscapeMarkdown("[a](b) *c* @d"), "\\[a\\](b) \\*c\\* @&#8288;d");
}

TEST(UsersText, StaysTextInCsv) {
    EXPECT_THAT(RenderCsv(SweepNamed("=1+1")), HasSubstr("\n'=1+1,'=1+1,chika,1,ok,"));
    EXPECT_EQ(EscapeCsv(kHostileName), kHostileName);
    EXPECT_EQ(EscapeCsv("a,\"b\""), "\"a,\"\"b\"\"\"");
    EXPECT_EQ(EscapeCsv("-2.5"), "-2.5");
    EXPECT_EQ(EscapeCsv("-2+3"), "'-2+3");
}

TEST(Csv, HasAColumnForEachParameterOfAnyCase) {
    Results results = SweepNamed("a");
    results.cases.resize(1);
    results.cases.push_back(SweepNamed("b").cases.at(1));
    EXPECT_THAT(RenderCsv(results),
                AllOf(HasSubstr("scenario,parameters.a,parameters.b,engine,threads,status,tasks,wallNs,"),
                      HasSubstr("\na,a,,chika,1,ok,0,1100,"), HasSubstr("\nb,,b,chika,2,ok,0,550,")));
}

TEST(Html, HasEachKindOfChartAndNeedsNoOtherFile) {
    const std::string page = RenderHtml(SweepNamed("grain"), {});
    for (const char* title :
         {"Time against grain", "Speedup against threads", "Engines side by side", "Spread of samples"}) {
        EXPECT_THAT(page, HasSubstr(title));
    }
    EXPECT_THAT(page, AllOf(HasSubstr("threads 2: 2x</title>"), Not(HasSubstr("http:")), Not(HasSubstr("src="))));
}

TEST(Html, DrawsTimesOfZeroAndFailedCases) {
    Results results = SweepNamed("grain");
    for (Case& measured : results.cases) measured.wallNs.samples = {0, 0};
    results.cases[0].status = CaseStatus::Failed;
    results.cases[0].wallNs = {};
    const std::string page = RenderHtml(results, {});
    EXPECT_THAT(page, HasSubstr("FAILED"));
    EXPECT_FALSE(std::regex_search(page, std::regex("[^a-z](nan|inf)")));
}

TEST(Verdicts, TheTableBeginsWithTheGravest) {
    EXPECT_EQ(RenderTable(ComparisonNamed("x")),
              "Wall time of x against x, with a threshold of 5%\n"
              "  verdict       case    baseline  candidate  change      95% interval  samples\n"
              "  SLOWER        x         100 ns     125 ns  +25.0%  +12.5% to +50.0%      2+2\n"
              "  INCONCLUSIVE  noisy\n"
              "  unchanged     steady    100 ns     100 ns   +0.0%    -1.0% to +1.0%      1+1\n"
              "  noisy: x\n"
              "FAILED (1 slower, 1 inconclusive, 1 unchanged)\n");
}

TEST(Verdicts, JunitFailsAnInconclusiveCaseOnlyIfStrict) {
    Comparison comparison = ComparisonNamed("x");
    EXPECT_THAT(RenderJunit(comparison), HasSubstr(R"(tests="3" failures="1" errors="0" skipped="1")"));
    comparison.strict = true;
    EXPECT_THAT(RenderJunit(comparison), HasSubstr(R"(tests="3" failures="2" errors="0" skipped="0")"));
}

TEST(Verdicts, JunitHasTimesAndTheTextOfAFailure) {
    EXPECT_THAT(RenderJunit(ComparisonNamed("x")),
                AllOf(HasSubstr(R"(name="x" time="0.000000125">)"), HasSubstr(R"(skipped="1" time="0.000000225">)"),
                      HasSubstr("\">x: slower: +25.0% (+12.5% to +50.0%)\nbaseline: 100 ns, the median of 2, of x\n"
                                "candidate: 125 ns, the median of 2, of x\nthreshold: 5%</failure>")));
}

TEST(UsersText, HoldsNoBytesThatXmlForbids) {
    EXPECT_EQ(EscapeMarkup("\xef\xbf\xbe \xef\xbf\xbf"), R"(\xef\xbf\xbe \xef\xbf\xbf)");
    EXPECT_EQ(EscapeMarkup("\xed\xa0\x80"), R"(\xed\xa0\x80)");          // a surrogate
    EXPECT_EQ(EscapeMarkup("\xe0\x80\xbc"), R"(\xe0\x80\xbc)");          // a long form of '<'
    EXPECT_EQ(EscapeMarkup("\xf4\x90\x80\x80"), R"(\xf4\x90\x80\x80)");  // past the last character
    EXPECT_EQ(EscapeMarkup("é 帧 🎮"), "é 帧 🎮");
}

TEST(Verdicts, JsonKeepsTheFormOfVersionOne) {
    EXPECT_EQ(RenderJson(ComparisonNamed(std::string(kHostileName))),
              ReadFile(CHIKA_SOURCE_DIR "/app/report/tests/comparison-v1.json"));
}

TEST(Merging, KeepsEachCasesCalibrationAndWarnsOfUnlikeParts) {
    NamedResults first{"a.json", SweepNamed("a")};
    NamedResults second{"b.json", SweepNamed("b")};
    second.results.calibration = {1, 2};
    const auto [results, warnings] = Merge({first, second});
    EXPECT_EQ(results.cases.front().calibration, std::nullopt);
    EXPECT_EQ(results.cases.back().calibration, second.results.calibration);
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("machines"), HasSubstr("builds"), HasSubstr("calibrations")));
}

}  // namespace
}  // namespace chika::bench
