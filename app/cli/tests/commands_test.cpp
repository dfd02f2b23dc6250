#include "cli/tests/program.hpp"
#include "results/results_json.hpp"
#include "scenario/scenario_file.hpp"

namespace chika::bench {
namespace {

class Commands : public Program {
protected:
    Commands() {
        WriteFile(m_folder / "loop.json", R"({"parameters": {"grain": 4},
            "steps": [{"type": "parallelFor", "count": 64, "grain": "$grain", "work": "1us"}]})");
    }
};

TEST_F(Commands, RunWritesResultsAloneToStdoutAndATraceForEachCase) {
    const Ran ran = Bench(
        "run --set grain=8,16 loop.json --threads 1,2 --engine chika,serial --repetitions 2 --out - --trace t.json.gz");
    ASSERT_EQ(ran.status, 0) << ran.err;
    const Results results = ReadResults(ran.out, "stdout");
    ASSERT_EQ(results.cases.size(), 6U);
    EXPECT_EQ(results.cases[1].Label(), "loop grain=8 chika 2 threads");
    EXPECT_EQ(results.cases[1].work.tasks, 8U);
    EXPECT_EQ(results.cases[1].wallNs.samples.size(), 2U);
    EXPECT_EQ(results.cases[2].Speedup(), 1);
    EXPECT_THAT(ran.err, AllOf(HasSubstr("No grain is named"),
                               HasSubstr("t-5.json.gz: the trace of loop grain=16 chika 2 threads"),
                               HasSubstr("t-6.json.gz: the trace of loop grain=16 serial 1 thread")));
    for (const char* file : {"t-1.json.gz", "t-4.json.gz"})
        EXPECT_THAT(ReadFile(m_folder / file), testing::StartsWith("\x1f\x8b"));
    EXPECT_EQ(Bench("analyze t-4.json.gz").status, 0);
}

TEST_F(Commands, RunAddsSimulatedTimesToEachRow) {
    const Ran ran = Bench("run loop.json --set grain=1,64 --threads 2 --predict 16,1 --repetitions 1 --out r.json");
    ASSERT_EQ(ran.status, 0) << ran.err;
    EXPECT_THAT(ran.out, HasSubstr("simulated on 1  simulated on 16"));
    for (const Case& measured : ReadResults(ReadFile(m_folder / "r.json"), "r.json").cases) {
        ASSERT_EQ(measured.simulated.size(), 2U);
        EXPECT_EQ(measured.simulated[1].threads, 16U);
        EXPECT_GT(measured.simulated[1].timeNs, 0);
    }
    EXPECT_EQ(Bench("report r.json").out, ran.out);
}

TEST_F(Commands, ImportKeepsALoopAsALoop) {
    // With only four chunks, none can be so far above the mean that the loop is taken apart.
    ASSERT_EQ(Bench("run loop.json --set grain=16 --threads 1 --repetitions 1 --trace t.chika").status, 0);
    const Scenario scenario = ReadScenario(Bench("import t.chika --out -").out);
    std::vector<uint32_t> loops;
    for (const Node& node : scenario.steps.at(0).nodes) {
        if (node.count > 0) loops.push_back(node.count);
    }
    EXPECT_THAT(loops, ElementsAre(4));
}

TEST_F(Commands, RunTakesProcessesAndAStoredCalibration) {
    const Ran ran = Bench("run loop.json --repetitions 1 --processes 3 --out r.json --calibration '" CHIKA_SOURCE_DIR
                          "/app/results/tests/results-v1.json'");
    ASSERT_EQ(ran.status, 0) << ran.err;
    EXPECT_THAT(ran.out, HasSubstr("speedup"));
    const Results results = ReadResults(ReadFile(m_folder / "r.json"), "r.json");
    EXPECT_EQ(results.calibration, (Calibration{1.5, 3}));
    EXPECT_THAT(results.cases.at(0).wallNs.processes, ElementsAre(0, 1, 2));
}

TEST_F(Commands, ResultsCarryALabelTheCommitAndTheDate) {
    const Ran ran = Shell(R"(git init -q && git -c user.name=a -c user.email=a@b commit -q --allow-empty -m a &&
        git rev-parse HEAD && "$bench" run loop.json --repetitions 1 --label 'night "7"' --out r.json >/dev/null)");
    const RunOrigin origin = ReadResults(ReadFile(m_folder / "r.json"), "r.json").origin;
    EXPECT_EQ(origin.label, "night \"7\"");
    EXPECT_EQ(origin.commit + '\n', ran.out);
    EXPECT_THAT(origin.date, testing::MatchesRegex("20..-..-..T..:..:..Z"));
}

TEST_F(Commands, TheManualsTablesAreThoseOfTheStoredResults) {
    const Ran ran = Shell("cp -r '" CHIKA_SOURCE_DIR "/results' . && '" CHIKA_SOURCE_DIR
                          "/scripts/benchmark' --program \"$bench\" --out results tables");
    ASSERT_EQ(ran.status, 0) << ran.err;
    EXPECT_THAT(ReadFile(CHIKA_SOURCE_DIR "/docs/performance.md"),
                HasSubstr("here -->\n" + ran.out + "\n<!-- to here"));
}

TEST_F(Commands, RefuseTooManyCasesBeforeMakingThem) {
    EXPECT_THAT(Bench("run loop.json --set grain=$(seq -s, 200) --threads $(seq -s, 1000)").err,
                HasSubstr("200,000 cases are over the limit"));
    EXPECT_THAT(Bench("check loop.json --baseline-set grain=$(seq -s, 400) --candidate-set grain=$(seq -s, 400)").err,
                HasSubstr("160,000 cases are over the limit"));
    EXPECT_THAT(Shell(R"sh(sed "s/4}/[$(seq -s, 10002)]}/" loop.json >wide.json; "$bench" validate wide.json)sh").err,
                HasSubstr("'grain' alone are over the limit of 10,000"));
    EXPECT_EQ(Bench("run wide.json --set grain=2 --repetitions 1").status, 0);
}

TEST_F(Commands, RefuseBadUsageWithStatus2) {
    const std::pair<const char*, const char*> kCases[] = {
        {"", "chikajobs-bench [OPTIONS]"},
        {"rnu", "did you mean 'run'?"},
        {"run", "SCENARIO is required"},
        {"run loop.json --frobnicate", "--frobnicate"},
        {"run game-fram", "did you mean 'game-frame'?"},
        {"run loop.json --threads 0", "--threads takes a whole number"},
        {"run loop.json --repetitions -1", "--repetitions takes a whole number"},
        {"run loop.json --engine chikka", "did you mean 'chika'?"},
        {"run loop.json --set gain=1", "did you mean 'grain'?"},
        {"run loop.json --out missing/r.json", "cannot write 'missing/r.json'"},
        {"run loop.json --out ./loop.json", "would be overwritten"},
        {"run loop.json --out - --trace -", "two outputs"},
        {"run loop.json --threads 1,2 --trace -", "needs a file name"},
        {"run loop.json --engine serial --predict 8", "simulates the engine chika"},
        {"run loop.json --predict 0", "--predict takes a whole number"},
        {"import loop.json --out s.json --total-work 5", "--total-work: 5 needs a unit"},
    };
    for (const auto& [arguments, message] : kCases) {
        const Ran ran = Bench(arguments);
        EXPECT_EQ(ran.status, 2) << arguments;
        EXPECT_EQ(ran.out, "") << arguments;
        EXPECT_THAT(ran.err, HasSubstr(message));
    }
}

TEST_F(Commands, ValidateGoesOnPastABadFile) {
    WriteFile(m_folder / "bad.json", "{");
    const Ran ran = Bench("validate .");
    EXPECT_EQ(ran.status, 2);
    EXPECT_THAT(ran.err, HasSubstr("bad.json:1: not valid JSON"));
    EXPECT_THAT(ran.out, HasSubstr("loop.json: ok"));
}

TEST_F(Commands, ValidateListsEveryError) {
    WriteFile(m_folder / "bad.json", R"({"steps": [{"type": "job", "work": 5}, {"type": "burst"}]})");
    const Ran ran = Bench("validate bad.json");
    EXPECT_EQ(ran.status, 2);
    EXPECT_THAT(ran.err,
                AllOf(HasSubstr("error: bad.json:1: steps[0].work"), HasSubstr("\nerror: bad.json:1: steps[1]")));
}

TEST_F(Commands, ShippedScenariosAreValidAndFoundByName) {
    const Ran ran = Bench("validate '" CHIKA_SOURCE_DIR "/scenarios'");
    EXPECT_EQ(ran.status, 0);
    EXPECT_EQ(ran.err, "");
    EXPECT_EQ(Bench("validate Game_Frame").status, 0);
    EXPECT_THAT(Bench("list").out, HasSubstr("grain-sweep"));
}

TEST_F(Commands, ImportWritesAScenarioThatRuns) {
    WriteFile(m_folder / "w.json",
              R"({"workflow": {"specification": {"tasks": [{"id": "$a"}, {"id": "b", "parents": ["$a"]}]}}})");
    ASSERT_EQ(Bench("import w.json --out s.json --total-work 10us").status, 0);
    EXPECT_EQ(ReadResults(Bench("run s.json --repetitions 1 --out -").out, "stdout").cases.at(0).work.workNs, 10e3);
}

// The shell finds the long scenario's process by its request, and then signals the run as Ctrl-C would.
TEST_F(Commands, AnInterruptionKeepsTheFinishedCases) {
    WriteFile(m_folder / "long.json", R"({"steps": [{"type": "job", "work": {"time": "100s", "kernel": "sleep"}}]})");
    const Ran ran = Shell(R"("$bench" run loop.json long.json --repetitions 1 --out r.json & run=$!
        while kill -0 $run; do
            for child in $(cat /proc/$run/task/$run/children); do
                grep -qs measure /proc/$child/cmdline && grep -qs 100s /proc/$child/fd/0 && break 2
            done
        done
        kill -INT $run; wait $run)");
    EXPECT_EQ(ran.status, 130) << ran.err;
    const Results results = ReadResults(ReadFile(m_folder / "r.json"), "r.json");
    EXPECT_TRUE(results.interrupted);
    ASSERT_EQ(results.cases.size(), 1U);
    EXPECT_EQ(results.cases[0].scenario, "loop");
}

}  // namespace
}  // namespace chika::bench
