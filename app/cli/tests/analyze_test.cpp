#include <chika/profiler/capture.hpp>
#include <map>

#include "cli/tests/program.hpp"
#include "scenario/scenario_file.hpp"
#include "scenario/size.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

// Three frames in which the main thread runs "cull" and "sky", then "draw" after both. The second has a slow "cull".
std::string ThreeFrames() {
    std::string text =
        R"([{"ph":"M","name":"thread_name","tid":1,"args":{"name":"Main","role":"main","chikajobsVersion":1}})";
    for (int frame = 0; frame < 3; ++frame) {
        const int cull = frame == 1 ? 700 : 100;
        const int start = frame * 1000;
        const auto event = [&](const std::string& rest, int time) {
            text += R"(,{"tid":1,"ts":)" + std::to_string(start + time) + ',' + rest + "}\n";
        };
        const auto number = [&](int job) { return std::to_string(frame * 3 + job); };
        const auto job = [&](const std::string& name, int index, int time, int duration, const std::string& more) {
            event(R"("ph":"X","cat":"job","name":")" + name + R"(","dur":)" + std::to_string(duration) +
                      R"(,"args":{"submittedOn":1,"submitted":)" + std::to_string(start) + R"(,"job":)" +
                      number(index).append(more).append("}"),
                  time);
        };
        event(R"("ph":"i","cat":"frame","name":"Frame")", 0);
        event(R"("ph":"X","cat":"wait","name":"Jobs.Wait","dur":)" + std::to_string(cull + 100) + R"(,"args":{"for":)" +
                  number(3) + '}',
              0);
        job("cull", 1, 0, cull, "");
        job(R"($sky\u001b)", 2, cull, 60, "");
        job("draw", 3, cull + 60, 40, R"(,"target":"mainThread","after":[)" + number(1) + ',' + number(2) + ']');
        event(R"("ph":"i","cat":"frame","name":"FrameEnd")", cull + 100);
    }
    return text + ']';
}

class Analyze : public Program {
protected:
    Analyze() { WriteFile(m_folder / "t.json", ThreeFrames()); }
};

TEST_F(Analyze, JsonHasTheTotalsAndPredictions) {
    const Ran ran = Bench("analyze t.json --json --predict 1,2 --faster cull=4 --costs 0,0,0");
    ASSERT_EQ(ran.status, 0) << ran.err;
    const JsonDocument document(ran.out, "analysis");
    const JsonValue root = document.Root();
    for (const auto& [key, value] : {std::pair{"slices", 12.0},
                                     {"threads", 1},
                                     {"dependencies", 6},
                                     {"wallNs", 2200e3},
                                     {"busyNs", 1200e3},
                                     {"workNs", 1200e3},
                                     {"criticalPathNs", 1020e3}}) {
        EXPECT_EQ(root.At(key).AsNumber(), value) << key;
    }
    std::vector<double> predicted;
    for (const JsonValue each : root.At("predictions")) {
        predicted.insert(predicted.end(), {each.At("busyNs").AsNumber(), each.At("whatIf").At("busyNs").AsNumber()});
    }
    EXPECT_THAT(predicted, ElementsAre(1200e3, 525e3, 1020e3, 415e3));
    EXPECT_EQ((*root.At("slowestFrames").begin()).At("frame").AsNumber(), 1);
}

TEST_F(Analyze, TextNamesTheCauseOfASlowFrameAndLabelsPredictions) {
    const Ran ran = Bench("analyze t.json --frame worst --predict 2 --details");
    EXPECT_THAT(ran.out, AllOf(HasSubstr("Frame 1,"), HasSubstr("\"cull\" ran for 700 us"), HasSubstr("+600 us"),
                               HasSubstr("Main waited for"), HasSubstr("Predictions"), HasSubstr("memory bandwidth"),
                               HasSubstr("$sky"), Not(HasSubstr("\x1b"))));
    EXPECT_THAT(Shell("gzip t.json && \"$bench\" analyze t.json.gz").out, HasSubstr("3 frames: p50 200 us"));
}

TEST_F(Analyze, OpensWithWhatHeldTheFrameAndListsHitchesAndTheGainWithoutADependency) {
    EXPECT_THAT(Bench("analyze t.json").out,
                testing::StartsWith("Frame 1 took 800 us, against a median of 200 us: \"cull\""));
    const JsonDocument document(
        Bench("analyze t.json --json --frame 1 --without cull:draw --predict 2 --costs 0,0,0").out, "analysis");
    double heldNs = 0;
    for (const JsonValue part : document.Root().At("frame").At("heldBy")) heldNs += part.At("ns").AsNumber();
    EXPECT_EQ(heldNs, 800e3);
    EXPECT_EQ((*document.Root().At("hitches").begin()).At("cause").AsString(), "cull");
    const JsonValue prediction = *document.Root().At("predictions").begin();
    EXPECT_LT(prediction.At("whatIf").At("busyNs").AsNumber(), prediction.At("busyNs").AsNumber());
}

TEST_F(Analyze, TheAnswerFitsAHundredColumnsAndTheTablesAreBehindDetails) {
    const std::string brief = Bench("analyze t.json").out;
    EXPECT_THAT(brief, AllOf(HasSubstr("What to optimise first"), Not(HasSubstr("Jobs and scopes"))));
    const std::string full =
        Bench("analyze t.json --details --predict 2,4+8x0.5 --faster cull --frame-budget 1ms --costs 0,0,0").out;
    EXPECT_THAT(full, AllOf(HasSubstr("Jobs and scopes"), HasSubstr("4+8x0.5")));
    for (const std::string_view line : Split(full, '\n')) EXPECT_LE(line.size(), 100U) << line;
}

TEST_F(Analyze, WithABudgetTheHitchesAreTheMissedFramesAndADeadlineCountsLateJobs) {
    for (const auto& [budget, missed] : {std::pair("900us", 0), {"500us", 1}, {"150us", 3}}) {
        const JsonDocument document(Bench(std::string("analyze t.json --json --frame-budget ") + budget).out,
                                    "analysis");
        const JsonValue frames = document.Root().At("missedFrames");
        int inHitches = 0;
        for (const JsonValue hitch : document.Root().At("hitches")) {
            EXPECT_EQ(hitch.At("cause").AsString(), "cull");
            for ([[maybe_unused]] const JsonValue frame : hitch.At("frames")) ++inHitches;
        }
        for ([[maybe_unused]] const JsonValue frame : frames) ++inHitches;
        EXPECT_EQ(inHitches, 2 * missed) << budget;
    }
    EXPECT_THAT(Bench("analyze t.json --deadline draw=300us").out,
                HasSubstr("\"draw\" missed its deadline of 300 us in 1 of 3 runs. The slowest took 800 us"));
}

TEST_F(Analyze, FromAndToChooseAPartByFramesOrTimesAndConvertSavesIt) {
    for (const std::string part : {"--from 1 --to 1", "--from 0.9ms --to 1.9ms"})
        EXPECT_THAT(Bench("analyze t.json " + part).out, HasSubstr("1 frame: p50 800 us")) << part;
    WriteFile(m_folder / "s.json", R"({"frames": 9, "steps": [{"type": "job", "work": "10us"}]})");
    ASSERT_EQ(Bench("run s.json --threads 1 --repetitions 1 --trace r.chika").status, 0);
    for (const std::string out : {"part.chika", "part.json"}) {
        ASSERT_EQ(Bench("convert r.chika --from 4 --to 6 --out " + out).status, 0);
        EXPECT_THAT(Bench("analyze " + out + " --frame 9").err, HasSubstr("choose from 4 to 6"));
    }
}

TEST_F(Analyze, AnotherToolsFramesAreMarkedByASliceOrAnInstantAndTwoTracesAreCompared) {
    for (const int drawUs : {100, 300}) {
        std::string text = R"([{"ph":"M"})";
        for (int frame = 0; frame < 4; ++frame) {
            const std::string time = R"(,"ts":)" + std::to_string(frame * 1000);
            text.append(R"(,{"ph":"i","name":"Flip")")
                .append(time)
                .append(R"(},{"ph":"X","name":"Tick","dur":500)")
                .append(time);
            text.append(R"(},{"ph":"X","name":"Draw","dur":)").append(std::to_string(drawUs)).append(time).append("}");
        }
        WriteFile(m_folder / (std::to_string(drawUs) + ".json"), text + ']');
    }
    EXPECT_THAT(Bench("analyze 100.json --frame-mark Tick").out, HasSubstr("4 frames: p50 500 us"));
    EXPECT_THAT(Bench("analyze 100.json --frame-mark Flip").out, HasSubstr("3 frames: p50 1.00 ms"));
    EXPECT_THAT(Bench("analyze 100.json --frame-mark Tock").err, HasSubstr("no slice or instant is named \"Tock\""));
    const JsonDocument document(Bench("analyze 100.json 300.json --frame-mark Tick --json").out, "difference");
    const JsonValue first = *document.Root().At("changes").begin();
    EXPECT_EQ(first.At("name").AsString(), "Draw");
    EXPECT_EQ(first.At("ns").AsNumber(), 200e3);
}

TEST_F(Analyze, FailsOnRacesOnlyIfAskedAndThereAreAny) {
    WriteFile(m_folder / "r.json", R"([{"ph":"M","args":{"chikajobsVersion":1}},
        {"ph":"X","cat":"job","name":"Move","ts":1,"dur":2,"args":{"job":1,"submitted":0}},
        {"ph":"i","cat":"write","name":"positions","ts":2},
        {"ph":"X","cat":"job","name":"Cull","ts":4,"dur":2,"args":{"job":2,"submitted":0.5}},
        {"ph":"i","cat":"read","name":"positions","ts":5}])");
    EXPECT_EQ(Bench("analyze r.json").status, 0);
    const Ran ran = Bench("analyze r.json --fail-on races");
    EXPECT_EQ(ran.status, 1);
    EXPECT_THAT(ran.out, HasSubstr(R"(Make "Move" a prerequisite of "Cull")"));
    const Ran clean = Bench("analyze t.json --fail-on races");
    EXPECT_EQ(clean.status, 2);
    EXPECT_THAT(clean.err, HasSubstr("declares no data"));

    const std::string reads = R"({"traceEvents": [{"ph":"M","args":{"chikajobsVersion":1}},
        {"ph":"X","cat":"job","name":"Cull","ts":4,"dur":2,"args":{"job":1,"submitted":0}},
        {"ph":"i","cat":"read","name":"positions","ts":5}])";
    for (const auto& [end, status] : {std::pair("}", 0), {"", 2}, {R"(, "chikajobs": {"droppedEvents": 1}})", 2}}) {
        WriteFile(m_folder / "r.json", reads + end);
        EXPECT_EQ(Bench("analyze r.json --fail-on races").status, status) << end;
    }
}

TEST_F(Analyze, TakesAScenarioAndACaptureWhichConvertsToTheSameFigures) {
    WriteFile(m_folder / "s.json", R"({"frames": 3, "steps": [{"type": "job", "id": "tick", "work": "1us"}]})");
    EXPECT_THAT(Bench("analyze s.json --threads 1").out, HasSubstr("3 frames: p50"));
    ASSERT_EQ(Bench("run s.json --threads 2 --repetitions 1 --trace r.chika").status, 0);
    EXPECT_THAT(ReadFile(m_folder / "r.chika"), testing::StartsWith("\x89"
                                                                    "CHIKA"));
    ASSERT_EQ(Bench("convert r.chika --out r.json.gz").status, 0);
    EXPECT_EQ(Bench("analyze r.chika --json").out, Bench("analyze r.json.gz --json").out);
    EXPECT_EQ(Bench("import r.chika --out i.json").status, 0);
}

// The game prints its port, and `capture` writes only once the game has sent something.
TEST_F(Analyze, WhatCaptureSavedOpensWhicheverEndIsKilled) {
    if (!profiler::detail::kCanRecord) GTEST_SKIP() << "recording is compiled out";
    const Ran ran = Shell("mkfifo port; '" CHIKA_EXAMPLE_GAME R"sh(' live frames=1000000 >port & game=$!
        read -r port <port
        await() { until [ -f "$1" ] && [ "$(wc -c <"$1")" -gt 20000 ]; do sleep 0.01; done; }
        "$bench" capture "127.0.0.1:$port" --out killed.chika & await killed.chika; kill -KILL $!
        "$bench" capture "127.0.0.1:$port" --out timed.json --seconds 0.1 || exit 3
        "$bench" capture "127.0.0.1:$port" --out orphaned.chika & await orphaned.chika; kill -KILL $game
        wait $!)sh");
    ASSERT_EQ(ran.status, 0) << ran.err;
    EXPECT_THAT(ran.err, HasSubstr("without closing its LiveServer"));
    for (const std::string file : {"killed.chika", "orphaned.chika"}) {
        const Ran analysed = Bench("analyze --details " + file);
        EXPECT_THAT(analysed.out, HasSubstr("Unit"));
        EXPECT_EQ(analysed.err.find("cut off") != std::string::npos, file == "killed.chika");
    }
    EXPECT_EQ(Bench("analyze timed.json").status, 0);
}

TEST_F(Analyze, RefusesWhatMakesNoSense) {
    for (const auto& [arguments, message] : {std::pair{"analyze none.json", "none.json: No such file"},
                                             {"analyze t.json --frame 3", "from 0 to 2"},
                                             {"analyze t.json --predict 0", "--predict takes a whole number"},
                                             {"analyze t.json --predict 4+8xq", "4+8x0.5"},
                                             {"analyze t.json --deadline drew=1ms", "did you mean 'draw'"},
                                             {"analyze t.json --from 2 --to 1", "choose nothing"},
                                             {"analyze t.json t.json --frame 1", "excludes"},
                                             {"analyze t.json --faster cul", "did you mean 'cull'"},
                                             {"analyze t.json --faster cull=0", "at least 0.001"},
                                             {"analyze t.json --predict 2 --costs 1ns", "JOB,STEAL,WAKE"},
                                             {"analyze t.json --without cull", "PREREQUISITE:DEPENDENT"},
                                             {"analyze t.json --without cull:dra", "did you mean 'draw'"},
                                             {"analyze t.json --without draw:cull", "as a prerequisite"},
                                             {"analyze t.json --fail-on hitches", "takes races"},
                                             {"analyze t.json --threads 2", "--predict is for a trace"},
                                             {"convert t.json --out c.json", "not a .chika capture"},
                                             {"capture nonsense --out c.chika", "is not HOST:PORT"},
                                             {"capture nonsense --seconds 0 --out c.chika", "above 0"},
                                             {"import t.json --frame best --out s.json", "from 0 to 2"}}) {
        const Ran ran = Bench(arguments);
        EXPECT_EQ(ran.status, 2) << arguments;
        EXPECT_EQ(ran.out, "");
        EXPECT_THAT(ran.err, HasSubstr(message));
    }
}

TEST_F(Analyze, AnImportedFrameHasTheSameJobsCostsAndDependencies) {
    const Scenario scenario = ReadScenario(Bench("import t.json --frame worst --out -").out);
    std::map<std::string, Node> nodes;
    for (const Node& node : scenario.steps.at(0).nodes) nodes[node.name] = node;
    EXPECT_EQ(scenario.name, "t-frame-1");
    EXPECT_EQ(nodes.size(), 3U);
    EXPECT_EQ(nodes["cull"].work.timeNs, 700e3);
    EXPECT_EQ(nodes["$sky\x1b"].work.timeNs, 60e3);
    EXPECT_EQ(nodes["draw"].after.size(), 2U);
    EXPECT_EQ(nodes["draw"].traits.target, Target::MainThread);
    EXPECT_NEAR(SizeOf(ReadScenario(Bench("import t.json --total-work 3ms --out -").out)).workNs, 3e6, 1);
}

TEST_F(Analyze, AnotherToolsTraceImportsWithWhatWasAssumedAndRuns) {
    const Ran ran = Bench("import '" CHIKA_SOURCE_DIR "/app/fuzz/samples/foreign-trace.json' --out s.json");
    EXPECT_THAT(ran.err, AllOf(HasSubstr("outermost slices are taken as jobs (3)"), HasSubstr("cut off")));
    EXPECT_EQ(Bench("run s.json --threads 2 --repetitions 1").status, 0);
}

TEST_F(Analyze, ARunsTraceHasItsFramesWithoutTheirPauses) {
    WriteFile(m_folder / "s.json", R"({"frames": 3, "framePeriod": "2ms", "steps": [{"type": "job", "work": "1us"}]})");
    ASSERT_EQ(Bench("run s.json --threads 1 --repetitions 1 --trace r.json").status, 0);
    const JsonDocument analysis(Bench("analyze r.json --json").out, "analysis");
    EXPECT_EQ(analysis.Root().At("frames").At("count").AsNumber(), 3);
    EXPECT_LT(analysis.Root().At("busyNs").AsNumber(), analysis.Root().At("wallNs").AsNumber());
}

}  // namespace
}  // namespace chika::bench
