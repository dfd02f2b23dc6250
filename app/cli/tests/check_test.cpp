// No test here depends on a timing: the baselines and commands are scripts that report fixed numbers.
#include <fmt/format.h>

#include "program.hpp"
#include "support/json.hpp"

namespace chika::bench {
namespace {

class CheckCommand : public Program {
protected:
    void SetUp() override {
        WriteFile(m_folder / "s.json",
                  R"({"parameters": {"n": 4, "w": "1us"}, "steps": [{"type": "burst", "count": "$n", "work": "$w"}]})");
    }

    Ran Against(const std::string& script, const std::string& options = "") const {
        WriteFile(m_folder / "old", "#!/bin/sh\nbench='" CHIKA_BENCH_PROGRAM "'\n" + script + "\n");
        return Shell("chmod +x old && \"$bench\" check s.json --baseline old " + options);
    }

    // The real program's answer, but for its times.
    static std::string Claiming(const std::string& wallNs) {
        return fmt::format(R"("$bench" measure | sed -E 's/"wallNs": *\[[^]]*\]/"wallNs":[{}]/')", wallNs);
    }

    Ran Commands(const std::string& baselineWrites, const std::string& candidateWrites,
                 const std::string& options = "") const {
        WriteFile(m_folder / "a", baselineWrites);
        WriteFile(m_folder / "b", candidateWrites);
#ifdef _WIN32
        return Bench(R"(check --baseline-command 'copy a "%CHIKA_OUT%"' --candidate-command 'copy b "%CHIKA_OUT%"' )" +
                     options);
#else
        return Bench(R"(check --baseline-command 'cp a "$CHIKA_OUT"' --candidate-command 'cp b "$CHIKA_OUT"' )" +
                     options);
#endif
    }

    static std::string Benchmarks(int sortNs) {
        return fmt::format(
            R"({{"benchmarks": [{{"name": "Sort", "real_time": {}}}, {{"name": "Find", "real_time": 5}}]}})", sortNs);
    }

    std::string Verdicts(const std::string& json) const {
        const JsonDocument document(json, "output");
        std::string verdicts;
        for (const JsonValue each : document.Root().At("cases")) {
            verdicts += fmt::format("{}: {}; ", each.At("name").AsString(), each.At("verdict").AsString());
        }
        return verdicts;
    }
};

TEST_F(CheckCommand, ASlowerCandidateFailsInEveryOutput) {
    const Ran ran = Against(Claiming("1"), "--threads 2 --budget 100s --markdown m --junit j --out -");
    EXPECT_EQ(ran.status, 1);
    EXPECT_EQ(Verdicts(ran.out), "s n=4 w=1us chika 2 threads: slower; ");
    EXPECT_THAT(ran.err, HasSubstr("FAILED (1 slower)"));
    EXPECT_THAT(ReadFile(m_folder / "m"), HasSubstr("| SLOWER | s n=4"));
    EXPECT_THAT(ReadFile(m_folder / "j"), HasSubstr("<failure message=\"slower: +"));
}

TEST_F(CheckCommand, BothSidesAreTracedWhateverTheirParametersHold) {
    WriteFile(m_folder / "odd.json", R"({"parameters": {"lock": "", "name": "a,b"},
        "steps": [{"type": "job", "name": "$name", "lock": "$lock"}]})");
    Bench("check odd.json --threads 1 --threshold 90% --budget 1us --traces kept");
    for (const std::string side : {"baseline", "candidate"})
        EXPECT_THAT(Bench("analyze --details kept/" + side + ".chika").out, HasSubstr("a,b"));
}

TEST_F(CheckCommand, AFasterCandidatePasses) {
    const Ran ran = Against(Claiming("1e12"), "--budget 100s --strict");
    EXPECT_EQ(ran.status, 0);
    EXPECT_THAT(ran.out, HasSubstr("passed (1 faster)"));
}

TEST_F(CheckCommand, InconclusiveFailsIfItLooksSlowerOrIfStrict) {
    NeedPosix();
    WriteFile(m_folder / "old", Benchmarks(100));
    // The candidate's times take turns, so that the interval always crosses the threshold.
    const auto check = [&](int oddNs, int evenNs, const std::string& options) {
        WriteFile(m_folder / "a", Benchmarks(oddNs));
        WriteFile(m_folder / "b", Benchmarks(evenNs));
        return Bench(R"(check --budget 1us --baseline-command 'cp old "$CHIKA_OUT"' --junit j )"
                     R"(--candidate-command 'cp a "$CHIKA_OUT"; mv a c; mv b a; mv c b' --only Sort )" +
                     options);
    };
    const Ran ran = check(50, 200, "");
    EXPECT_EQ(ran.status, 0);
    EXPECT_THAT(ran.out, AllOf(HasSubstr("INCONCLUSIVE"), HasSubstr("raise --budget")));
    EXPECT_EQ(check(50, 200, "--strict").status, 3);
    EXPECT_EQ(check(100, 400, "").status, 3);
    EXPECT_THAT(ReadFile(m_folder / "j"), HasSubstr("<failure"));
}

TEST_F(CheckCommand, StrictFailsOnARemovedCase) {
    const std::string fewer = R"({"benchmarks": [{"name": "Find", "real_time": 5}]})";
    EXPECT_EQ(Commands(Benchmarks(100), fewer).status, 0);
    EXPECT_EQ(Commands(Benchmarks(100), fewer, "--strict").status, 3);
}

TEST_F(CheckCommand, PassesOnWhatASideWarnsOf) {
    const std::string busy = R"({"format": "chikajobs-results", "version": 1, "guard": {"turns": 5, "busyTurns": 4},
        "cases": [{"scenario": "a", "wallNs": {"samples": [1]}}]})";
    EXPECT_THAT(Commands(busy, busy, "--markdown -").out, HasSubstr("candidate: a busy machine"));
    EXPECT_THAT(Bench("report a --view summary --markdown -").out, HasSubstr("a busy machine"));
    EXPECT_THAT(Bench("report a --trend --html -").out, HasSubstr("a busy machine"));
    const std::string trace = R"([{"ph": "X", "name": "a", "ts": 0, "dur": 9}, {"ph": "?", "ts": 1}])";
    EXPECT_THAT(Commands(trace, trace).err, HasSubstr("baseline: skipped 1 event"));
}

TEST_F(CheckCommand, ErrorsSayWhatAFileReallyIs) {
    Bench("run s.json --repetitions 1 --trace t.chika --out r.json");
    for (const char* command :
         {"compare t.chika t.chika", "report t.chika", "run t.chika", "run s.json --calibration t.chika"}) {
        EXPECT_THAT(Bench(command).err, HasSubstr("is a trace, not")) << command;
    }
    EXPECT_THAT(Bench("check s.json --baseline r.json").err, HasSubstr("`compare` judges stored results"));
    EXPECT_THAT(Bench("run s.json --calibration r.json --out r.json").err, HasSubstr("would be overwritten"));
    EXPECT_THAT(Bench("micro --calibration r.json --out r.json").err, HasSubstr("would be overwritten"));
}

TEST_F(CheckCommand, ABrokenBaselineIsAnError) {
    const std::pair<std::string, std::string> baselines[] = {
        {"kill -KILL $$", "killed by signal"},
        {"echo hello", "no valid response"},
        {"sed 's/\"n\": *4/\"n\":5/' | \"$bench\" measure", "different work"},
        {"sed '1s/1us/2us/' | \"$bench\" measure", "different work"},
        {"sed '1s/\"version\": *1/\"version\":99/' | \"$bench\" measure", "version 99"},
    };
    for (const auto& [script, cause] : baselines) {
        const Ran ran = Against(script);
        EXPECT_EQ(ran.status, 2) << script;
        EXPECT_THAT(ran.out, AllOf(HasSubstr("ERROR"), HasSubstr(cause)));
    }
    EXPECT_EQ(Bench("check s.json --baseline ./absent").status, 2);
}

TEST_F(CheckCommand, AHungBaselineIsKilledWithAllThatItStarted) {
    // `cat` ends only once nothing holds the pipe.
    WriteFile(m_folder / "old", "#!/bin/sh\nsleep 1000\ntrue\n");
    const Ran ran = Shell("chmod +x old; \"$bench\" check s.json --baseline old --timeout 100ms 2>&1 | cat");
    EXPECT_EQ(ran.status, 0);
    EXPECT_THAT(ran.out, AllOf(HasSubstr("ERROR"), HasSubstr("baseline: the process hung")));
}

TEST_F(CheckCommand, AScenarioThatTheBaselineCannotReadIsNew) {
    const Ran ran = Against("sed 's/burst/novelty/' | \"$bench\" measure");
    EXPECT_EQ(ran.status, 2) << "nothing else was measured";
    EXPECT_THAT(ran.out, AllOf(HasSubstr("(1 new)"), HasSubstr("too new for it")));
}

TEST_F(CheckCommand, EachSideTakesItsOwnSettingsAndMayThenDoOtherWork) {
    const Ran ran = Against("tee -a request | \"$bench\" measure",
                            "--set w=2us,3us --baseline-set n=6 --candidate-set n=8 --threads 1 --budget 1ms --out -");
    EXPECT_THAT(Verdicts(ran.out), AllOf(HasSubstr("s n=6->8 w=2us chika 1 thread: "),
                                         HasSubstr("; s n=6->8 w=3us chika 1 thread: "), Not(HasSubstr("error"))));
    EXPECT_THAT(ReadFile(m_folder / "request"), testing::ContainsRegex("\"n\": ?6"));
}

TEST_F(CheckCommand, JudgesWhatCommandsWrite) {
    const Ran ran = Commands(Benchmarks(100), Benchmarks(110), "--out -");
    EXPECT_EQ(ran.status, 1);
    EXPECT_EQ(Verdicts(ran.out), "Sort: slower; Find: unchanged; ");
    EXPECT_EQ(Commands(Benchmarks(100), Benchmarks(110), "--threshold 20%").status, 0);
    EXPECT_EQ(Commands(Benchmarks(100), Benchmarks(110), "--metric frameP99").status, 2);
    EXPECT_THAT(Commands(Benchmarks(100), R"({"benchmarks": []})").err, HasSubstr("no case in common"));
    EXPECT_THAT(Commands("{oops", Benchmarks(100)).out, HasSubstr("baseline: $CHIKA_OUT:1"));
}

TEST_F(CheckCommand, JudgesTraces) {
    const auto trace = [](int physicsUs) {
        return fmt::format(R"([{{"ph": "X", "pid": 1, "tid": 1, "name": "render", "ts": 0, "dur": 900}},
                               {{"ph": "X", "pid": 1, "tid": 2, "name": "physics", "ts": 0, "dur": {}}}])",
                           physicsUs);
    };
    EXPECT_EQ(Verdicts(Commands(trace(100), trace(150), "--out -").out),
              "whole trace: unchanged; job physics: slower; job render: unchanged; ");
}

TEST_F(CheckCommand, TimesCommandsThatWriteNothing) {
    NeedPosix();
    const Ran ran =
        Bench("check --baseline-command 'echo noise' --candidate-command true --budget 1us --out - --min-change 1000s");
    EXPECT_EQ(Verdicts(ran.out), "wall time: unchanged; ");
}

TEST_F(CheckCommand, ACommandThatFailsShowsItsLastWords) {
    NeedPosix();
    const Ran ran = Bench("check --baseline-command true --candidate-command 'echo no GPU >&2; exit 7'");
    EXPECT_EQ(ran.status, 1);
    EXPECT_THAT(ran.out, AllOf(HasSubstr("status 7"), HasSubstr("no GPU")));
    EXPECT_EQ(Bench("check --baseline-command false --candidate-command true").status, 2);
}

TEST_F(CheckCommand, ACommandThatLeavesProcessesRunningIsAnError) {
    NeedPosix();
    const Ran ran = Bench("check --baseline-command 'sleep 1000 & echo $! >id' --candidate-command true");
    EXPECT_EQ(ran.status, 2);
    EXPECT_THAT(ran.err, HasSubstr("left processes running"));
    EXPECT_NE(Shell("kill -0 $(cat id)").status, 0);
    EXPECT_EQ(Bench("check --baseline-command 'sleep 0.01 & wait' --candidate-command true --min-change 1000s").status,
              0);
}

TEST_F(CheckCommand, PreparesAndCleansUpAroundEachRun) {
    NeedPosix();
    const std::string hooks = R"( --min-change 1000s --prepare 'echo "<$CHIKA_SIDE" >>log' --cleanup 'echo ">" >>log')";
    EXPECT_EQ(Bench("check --baseline-command 'echo a >>log' --candidate-command 'echo b >>log; false'" + hooks).status,
              1);
    EXPECT_THAT(Shell("paste -s -d '  \\n' log | sort; rm log").out, "<baseline a >\n<candidate b >\n");
    EXPECT_EQ(Bench("check s.json" + hooks).status, 0);
    EXPECT_THAT(Shell("paste -s -d ' \\n' log | sort -u").out, "<baseline >\n<candidate >\n");

    const Ran ran = Bench("check s.json --prepare 'echo no disk; exit 4' --cleanup 'touch cleaned'");
    EXPECT_EQ(ran.status, 2);
    EXPECT_THAT(ran.err, AllOf(HasSubstr("--prepare"), HasSubstr("status 4"), HasSubstr("no disk")));
    EXPECT_TRUE(std::filesystem::exists(m_folder / "cleaned"));
}

TEST_F(CheckCommand, AServerFromPrepareLivesUntilTheCheckEnds) {
    NeedPosix();
    const Ran ran = Bench(R"sh(check --prepare 'sleep 1000 & echo $! >id' --min-change 1000s \
                             --baseline-command 'kill -0 $(cat id)' --candidate-command 'kill -0 $(cat id)')sh");
    EXPECT_EQ(ran.status, 0) << ran.out << ran.err;
    EXPECT_NE(Shell("kill -0 $(cat id)").status, 0);
}

TEST_F(CheckCommand, AChangeUnderMinChangeDoesNotMatter) {
    EXPECT_EQ(Commands(Benchmarks(100), Benchmarks(200), "--min-change 101ns --strict").status, 0);
    EXPECT_EQ(Commands(Benchmarks(100), Benchmarks(200), "--min-change 99ns").status, 1);
    EXPECT_EQ(Commands(Benchmarks(0), Benchmarks(200), "--min-change 99ns").status, 1);
    EXPECT_THAT(Commands("", "", "--min-change 5").err, HasSubstr("--min-change: 5 needs a unit"));
}

TEST_F(CheckCommand, OnlyJudgesTheCasesThatMatch) {
    EXPECT_EQ(Verdicts(Commands(Benchmarks(100), Benchmarks(200), "--only '^F.nd$' --out -").out), "Find: unchanged; ");
    const Ran ran = Commands(Benchmarks(100), Benchmarks(200), "--only 'Srot('");
    EXPECT_EQ(ran.status, 2);
    EXPECT_THAT(ran.err, HasSubstr("matches no case"));
    EXPECT_EQ(Verdicts(Bench("check s.json --set n=1,2 --only n=2 --threads 1 --min-change 1000s --out -").out),
              "s n=2 w=1us chika 1 thread: unchanged; ");

    const auto trace = [](int cullUs) {
        return fmt::format(R"([{{"ph": "X", "pid": 1, "tid": 1, "name": "render", "ts": 0, "dur": 900}},
                               {{"ph": "X", "pid": 1, "tid": 1, "name": "cull", "ts": 1, "dur": {}}}])",
                           cullUs);
    };
    EXPECT_EQ(Verdicts(Commands(trace(100), trace(150), "--only cull --out -").out), "scope cull: slower; ");
}

TEST_F(CheckCommand, CompareTakesGoogleBenchmarksFiles) {
    const auto write = [&](const char* file, std::initializer_list<int> times) {
        std::string runs;
        for (const int time : times) runs += fmt::format(R"({{"name": "Sort", "real_time": {}}}, )", time);
        WriteFile(m_folder / file, R"({"benchmarks": [)" + runs + R"({"name": "Find", "real_time": 5}]})");
    };
    write("a", {100, 101, 99, 100});
    write("b", {120, 121, 119});
    const Ran ran = Bench("compare a b --out -");
    EXPECT_EQ(ran.status, 3);
    EXPECT_EQ(Verdicts(ran.out), "Sort: inconclusive; Find: inconclusive; ");
    EXPECT_THAT(ran.err, HasSubstr("several files each"));
    EXPECT_EQ(Bench("compare a b --only Sort --min-change 1us --strict").status, 0);

    write("a2", {101});
    write("a3", {99});
    write("b2", {121});
    write("b3", {119});
    EXPECT_EQ(Verdicts(Bench("compare --baseline a a2 a3 --candidate b b2 b3 --out -").out),
              "Sort: slower; Find: unchanged; ");
    EXPECT_THAT(Bench("compare --baseline a ./a --candidate b b2").err, HasSubstr("given twice"));
}

TEST_F(CheckCommand, RefusesBadUsageBeforeItRunsAnything) {
    const std::string commands = "--baseline-command 'touch ran' --candidate-command 'touch ran' ";
    for (const std::string& options :
         {std::string(), std::string("s.json --baseline ''"), std::string("--baseline-command true"),
          std::string("s.json --candidate-set typo=1"), commands + "s.json", commands + "--threads 2",
          commands + "--threshold 5", commands + "--budget 5", commands + "--metric speed",
          commands + "--junit absent/j.xml"}) {
        EXPECT_EQ(Bench("check " + options).status, 2) << options;
    }
    EXPECT_FALSE(std::filesystem::exists(m_folder / "ran"));
}

TEST_F(CheckCommand, CompareTakesStoredRuns) {
    Bench("run s.json --repetitions 1 --out a.json");
    Bench("run s.json --repetitions 1 --calibration a.json --out b.json");
    EXPECT_EQ(Bench("compare a.json b.json --strict --min-change 1000s").status, 0);
    const Ran ran = Bench("compare a.json a.json --strict");
    EXPECT_EQ(ran.status, 3);
    EXPECT_THAT(ran.out, HasSubstr("--processes"));
    EXPECT_THAT(Bench("compare a.json b.json --out a.json").err, HasSubstr("would be overwritten"));
}

}  // namespace
}  // namespace chika::bench
