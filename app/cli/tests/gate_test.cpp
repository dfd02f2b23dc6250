// Exit status 0 must mean measured, and not slower. Here the candidate is always twice as slow, and something is wrong
// with one side or with both.
#include <fmt/format.h>

#include <chika/profiler/write_trace.hpp>

#include "../../../lib/profiler/tests/scripted_capture.hpp"
#include "program.hpp"

namespace chika::bench {
namespace {

enum class Output { GoogleBenchmark, Results, JsonTrace, Capture };

// Each side's script has its usual output in $good and the same with a loss in $lossy. $n counts its runs from 1.
struct Mishap {
    const char* name;
    const char* script;
    int statusIfBaseline;
    int statusIfCandidate;
    const char* options = "";
};

constexpr Mishap kMishaps[] = {
    {"Nothing", R"(cp $good "$CHIKA_OUT")", 1, 1},
    {"TooSlowToSample", R"(cp $good "$CHIKA_OUT")", 1, 1, "--budget 1us"},
    {"Missing", "./absent", 2, 1},
    {"Crashes", R"(cp $good "$CHIKA_OUT"; kill -KILL $$)", 2, 1},
    {"CrashesLater", R"([ $n -lt 4 ] && cp $good "$CHIKA_OUT")", 2, 1},
    {"WritesNothing", "true", 2, 2},
    {"WritesNothingLater", R"([ $n -gt 3 ] || cp $good "$CHIKA_OUT")", 2, 2},
    {"WritesAnEmptyFile", R"(: >"$CHIKA_OUT")", 2, 2},
    {"WritesAFolder", R"(mkdir "$CHIKA_OUT"; touch "$CHIKA_OUT/a")", 2, 2},
    {"WritesGarbage", R"(echo Segmentation fault >"$CHIKA_OUT")", 2, 2},
    {"WritesAnotherDocument", R"(echo '{"steps": []}' >"$CHIKA_OUT")", 2, 2},
    {"IsCutInHalf", R"(head -c $(($(wc -c <$good) / 2)) $good >"$CHIKA_OUT")", 2, 2},
    {"LacksItsEnd", R"(head -c -2 $good >"$CHIKA_OUT")", 2, 2},
    {"LostAPart", R"(cp $lossy "$CHIKA_OUT")", 2, 2},
    {"LostAPartLater", R"(if [ $n -gt 3 ]; then cp $lossy "$CHIKA_OUT"; else cp $good "$CHIKA_OUT"; fi)", 2, 2},
};

class Gate : public Program, public testing::WithParamInterface<Output> {
protected:
    // A run whose one piece of work took `us` microseconds.
    void WriteOutput(const std::string& name, int us, bool lossy) const {
        const std::string path = m_folder / name;
        if (GetParam() == Output::GoogleBenchmark) {
            const std::string time = lossy ? R"("skipped": true)" : fmt::format(R"("real_time": {})", us);
            return WriteFile(path, fmt::format(R"({{"benchmarks": [{{"name": "Cull", {}}}]}})", time));
        }
        if (GetParam() == Output::Results) {
            return WriteFile(path, fmt::format(R"({{"format": "chikajobs-results", "version": 1, "interrupted": {},
                "cases": [{{"scenario": "Cull", "wallNs": {{"samples": [{}]}}}}]}})",
                                               lossy, us));
        }
        profiler::detail::ScriptedCapture capture;
        capture.Run(0, us, 1, "Cull").stretch.droppedEvents = lossy ? 3 : 0;
        const std::string written = path + (GetParam() == Output::Capture ? ".chika" : ".json");
        profiler::WriteTrace(capture.Snapshot(), PathOf(written));
        std::filesystem::rename(PathOf(written), PathOf(path));
    }

    Ran Check(const char* baseline, const char* candidate, const std::string& options) const {
        for (const auto& [side, script] : {std::pair("old", baseline), {"new", candidate}}) {
            WriteFile(m_folder / (side + std::string(".n")), "");
            WriteFile(m_folder / (side + std::string(".sh")),
                      fmt::format("good={0} lossy={0}.lossy; echo >>{0}.n; n=$(wc -l <{0}.n)\n{1}\n", side, script));
        }
        return Bench("check --baseline-command '. ./old.sh' --candidate-command '. ./new.sh' " + options);
    }
};

TEST_P(Gate, NeverPassesACandidateThatIsTwiceAsSlow) {
    NeedPosix();
    for (const auto& [side, us] : {std::pair("old", 100), {"new", 200}}) {
        WriteOutput(side, us, false);
        WriteOutput(side + std::string(".lossy"), us, true);
    }
    const char* const healthy = kMishaps[0].script;
    for (const Mishap& mishap : kMishaps) {
        SCOPED_TRACE(mishap.name);
        // A benchmark that the baseline skips only at times is judged from the other pairs.
        const bool isJudged =
            GetParam() == Output::GoogleBenchmark && std::string_view(mishap.name) == "LostAPartLater";
        const std::string options = mishap.options + std::string(isJudged ? " --budget 1us" : "");
        EXPECT_EQ(Check(mishap.script, healthy, options).status, isJudged ? 3 : mishap.statusIfBaseline);
        EXPECT_EQ(Check(healthy, mishap.script, options).status, mishap.statusIfCandidate);
    }
    EXPECT_EQ(Check(healthy, "exec sleep 1000", "--timeout 1s").status, 1);
    EXPECT_EQ(Check(R"(: >"$CHIKA_OUT")", R"(: >"$CHIKA_OUT")", "").status, 2);
}

TEST_F(Gate, ASlowerCaseSaysWhyInEveryOutputAndMissedFramesAreACase) {
    NeedPosix();
    // The candidate's last frame is slow, which no median shows.
    for (const auto& [side, lastUs] : {std::pair("old", 100), {"new", 900}}) {
        profiler::detail::ScriptedCapture capture;
        for (uint64_t frame = 0; frame < 10; ++frame) {
            const double start = 1000.0 * static_cast<double>(frame);
            const double end = start + (frame == 9 ? lastUs : 100);
            capture.At(start, profiler::detail::EventKind::Frame)
                .At(start, profiler::detail::EventKind::ScopeBegin, 0, "<Cull>");
            capture.At(end, profiler::detail::EventKind::ScopeEnd, 0, "<Cull>")
                .At(end, profiler::detail::EventKind::FrameEnd);
        }
        capture.stretch.endNs += 1000;
        WriteFile(m_folder / side, capture.Json());
    }
    const char* const healthy = kMishaps[0].script;
    EXPECT_EQ(Check(healthy, healthy, "--only 'missed|p50' --frame-budget 1ms").status, 0);
    const Ran ran = Check(healthy, healthy,
                          "--only 'missed|p50' --frame-budget 500us --traces kept --html c.html --markdown c.md "
                          "--junit c.xml --out c.json");
    EXPECT_EQ(ran.status, 1) << ran.err;
    EXPECT_THAT(ran.out, AllOf(testing::ContainsRegex("SLOWER +missed frames of 1,000 +0 +100 +\\+100 "),
                               HasSubstr("\"<Cull>\" takes 189 us a frame, up from 100 us")));
    for (const char* file : {"c.html", "c.md", "c.xml"})
        EXPECT_THAT(ReadFile(m_folder / file), AllOf(HasSubstr("up from 100 us"), Not(HasSubstr("<Cull>")))) << file;
    EXPECT_THAT(ReadFile(m_folder / "c.json"), HasSubstr(R"("name": "<Cull>", "kind": "work")"));
    EXPECT_THAT(Bench("analyze kept/baseline.json kept/candidate.json").out, HasSubstr("up from 100 us"));

    // CaptureOptions::file takes no other name.
    const char* const needsName = R"([ "${CHIKA_OUT##*.}" = chika ] && cp $good "$CHIKA_OUT")";
    EXPECT_EQ(Check(needsName, needsName, "--only missed --frame-budget 1ms").status, 0);
}

INSTANTIATE_TEST_SUITE_P(EachOutput, Gate,
                         testing::Values(Output::GoogleBenchmark, Output::Results, Output::JsonTrace, Output::Capture));

}  // namespace
}  // namespace chika::bench
