#include "report/table.hpp"

#include "report/findings.hpp"
#include "report/text_table.hpp"
#include "support/tests/testing.hpp"

namespace chika::bench {
namespace {

Case GrainCase(int grain, uint32_t threads, const std::vector<double>& samples, double workNs = 1000) {
    Case measured;
    measured.scenario = "loop";
    measured.parameters = {{"grain", std::to_string(grain)}};
    measured.engine = "chika";
    measured.threads = threads;
    measured.work = {.tasks = 10, .workNs = workNs, .checksum = ""};
    for (const double sample : samples) measured.wallNs.AddProcess({sample});
    measured.serialNs = 1000;
    return measured;
}

std::vector<std::string> FindingsOf(const std::vector<Case>& cases) {
    return Findings(GroupByScenario(cases).at(0));
}

TEST(Findings, NameOnlyAGrainThatIsBetterBeyondTheNoise) {
    const Case best = GrainCase(64, 2, {490, 500, 510});
    const Case noisy = GrainCase(128, 2, {440, 550, 660});
    const Case worse = GrainCase(512, 2, {540, 550, 560});
    EXPECT_THAT(FindingsOf({best, worse}), ElementsAre("Best grain for chika on 2 threads: 64 (500 ns)."));
    EXPECT_THAT(FindingsOf({best, noisy, worse}),
                ElementsAre(HasSubstr("64 or 128 (500 ns), which cannot be told apart")));
    EXPECT_THAT(FindingsOf({best, noisy}), ElementsAre(HasSubstr("No grain stands out")));
    EXPECT_THAT(FindingsOf({best, GrainCase(1, 2, {900})}), ElementsAre(HasSubstr("one process")));
}

TEST(Findings, DoNotRankValuesThatChangeTheWork) {
    EXPECT_THAT(FindingsOf({GrainCase(1, 2, {500}), GrainCase(2, 2, {900}, 1200)}), IsEmpty());
}

TEST(Findings, NameTheFewestThreadsThatComeNearTheBest) {
    EXPECT_THAT(FindingsOf({GrainCase(1, 2, {530, 530}), GrainCase(1, 4, {520, 520}), GrainCase(1, 8, {500, 500})}),
                ElementsAre("Fewest threads within 5% of the best for chika: 4."));
}

// With `costNs` of overhead for each task, efficiency is 50% where a task takes twice that.
std::vector<Case> WorkSweep(std::initializer_list<int> sizesNs, double costNs) {
    std::vector<Case> cases;
    for (const int sizeNs : sizesNs) {
        Case& measured = cases.emplace_back(GrainCase(sizeNs, 2, {10 * (sizeNs + costNs) / 2}, 10.0 * sizeNs));
        measured.serialNs = 10.0 * sizeNs;
    }
    return cases;
}

TEST(Findings, InterpolateTheBreakEvenOrSayThatTheSweepMissedIt) {
    const std::string start = "Break-even (50% efficiency) for chika on 2 threads: ";
    EXPECT_THAT(FindingsOf(WorkSweep({1000, 10, 50, 9000}, 200)), ElementsAre(start + "tasks of 400 ns."));
    EXPECT_THAT(FindingsOf(WorkSweep({300, 900}, 200)), ElementsAre(start + "tasks under 500 ns, the smallest tried."));
    EXPECT_THAT(FindingsOf(WorkSweep({10, 50}, 200)),
                ElementsAre(start + "not reached by tasks of 250 ns, the largest tried."));
}

TEST(Findings, NameNoBreakEvenWhereMoreWorkLowersEfficiencyAndSayOneAnswerOnce) {
    std::vector<Case> cases = {GrainCase(1, 2, {500, 500}), GrainCase(2, 2, {1500, 1500}, 2000),
                               GrainCase(1, 1, {1000, 1000}), GrainCase(2, 1, {2000, 2000}, 2000)};
    EXPECT_THAT(FindingsOf(cases), ElementsAre("Fewest threads within 5% of the best for every case: 2."));
}

TEST(Warnings, NameEachDoubtAndNothingElse) {
    Results results;
    results.machine.cpus = 2;
    results.cases = {GrainCase(1, 2, {490, 500, 510})};
    EXPECT_THAT(Warnings(results), IsEmpty());
    results.build.optimized = false;
    results.cases.push_back(GrainCase(1, 4, {300, 500, 900}));
    EXPECT_THAT(Warnings(results), ElementsAre(HasSubstr("debug build"), HasSubstr("4 threads"), HasSubstr("noisy")));
}

TEST(Table, ShowsTheFiguresAndKeepsNamesAsText) {
    Results results;
    results.cases = {GrainCase(1, 2, {600, 625, 650})};
    results.cases[0].scenario = "a\x1b[2J";
    EXPECT_EQ(RenderTable(results),
              "a\\x1b[2J (grain=1)\n"
              "  engine  threads  tasks  median  spread  samples  speedup  efficiency  overhead/task\n"
              "  chika         2     10  625 ns    2.0%   3 in 3    1.60x         80%        25.0 ns\n\n"
              "chika takes 625 ns on 2 threads, which is 1.60 times as fast as serial.\n");
}

TEST(Table, ComparesEnginesAndShowsLatenciesBeneath) {
    Results results;
    results.cases = {GrainCase(1, 2, {625}), GrainCase(1, 2, {1000})};
    results.cases[1].engine = "tbb";
    results.cases[1].queueWaitNs = {100, 200, 300};
    EXPECT_EQ(RenderTable(results, Detail::Full),
              "loop (grain=1)\n"
              "  engine  threads  tasks   median  samples  speedup  efficiency  overhead/task  / best\n"
              "  chika         2     10   625 ns   1 in 1    1.60x         80%        25.0 ns    1.00\n"
              "  tbb           2     10  1.00 us   1 in 1    1.00x         50%         100 ns    1.60\n\n"
              "  engine  threads  wait p50  wait p99  wait worst\n"
              "  chika         2\n"
              "  tbb           2    100 ns    200 ns      300 ns\n\n"
              "chika is fastest in this one round, at 625 ns: 1.60 times as fast as tbb.\n");
}

TEST(Table, AlignsWideLetters) {
    TextTable table;
    table.AddColumn("a");
    table.AddRow({"动画"});
    EXPECT_EQ(table.Render(), "     a\n  动画\n");
}

TEST(Highlighting, MarksTheAnswerAndTheTitles) {
    constexpr std::string_view kReport = "Slow\nframe\n\nCauses\n  A\n    B\n\nThe end.\n";
    EXPECT_EQ(Highlighted(kReport, Colour::No), kReport);
    EXPECT_EQ(Highlighted(kReport, Colour::Yes),
              "\x1b[1mSlow\x1b[0m\n\x1b[1mframe\x1b[0m\n\n\x1b[1;36mCauses\x1b[0m\n  A\n    B\n\nThe end.\n");
}

}  // namespace
}  // namespace chika::bench
