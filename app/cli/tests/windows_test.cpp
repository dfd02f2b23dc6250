// What the other tests check through a POSIX shell, with cmd and a helper in its place.
#include <fmt/format.h>

#include <chika/live.hpp>
#include <chika/profiler.hpp>
#include <thread>

#include "cli/tests/program.hpp"
#include "results/results_json.hpp"

namespace chika::bench {
namespace {

class Windows : public Program {
protected:
    Windows() {
        std::filesystem::copy_file(CHIKA_TEST_HELPER, m_folder / "helper.exe");
        WriteFile(m_folder / "s.json", R"({"steps": [{"type": "burst", "count": 8, "work": "1ms"}]})");
    }

    bool HolderHasEnded() const {
        std::error_code stillOpen;
        return std::filesystem::remove(m_folder / "held", stillOpen);
    }

    ProcessResult Cmd(const std::string& command) const {
        return RunProcess(ShellArguments(fmt::format(R"(cd /d "{}" && {})", m_folder / ".", command)), {150e9});
    }

    static constexpr std::string_view kAwaitHolder =
        "@echo off\r\nstart /b helper hold\r\n:again\r\nif not exist held goto again\r\n";
};

TEST_F(Windows, ArgumentsArriveAsGivenAndEachEndingIsTold) {
    EXPECT_EQ(RunProcess({CHIKA_TEST_HELPER, "a b", "", R"(c\"d\)", "é帧", "*"}, {60e9}).output,
              R"([a b][][c\"d\][é帧][*])");
    EXPECT_THAT(RunProcess({CHIKA_TEST_HELPER, "crash"}, {60e9}).ending, HasSubstr("0xC0000005"));
    EXPECT_EQ(Cmd("exit 7").exitStatus, 7);
    EXPECT_THAT(RefusalOf([] { RunProcess({"absent"}, {60e9}); }), HasSubstr("cannot run 'absent'"));
}

TEST_F(Windows, PathsMayHaveSpacesAndAccents) {
    std::filesystem::create_directory(PathOf(m_folder / "mes scènes"));
    std::filesystem::copy_file(m_folder / "s.json", PathOf(m_folder / "mes scènes/é 帧.json"));
    const Ran ran =
        Bench("run 'mes scènes' --threads 2 --repetitions 1 --out 'mes scènes/r é.json' --trace 'é t.json.gz'");
    ASSERT_EQ(ran.status, 0) << ran.err;
    EXPECT_THAT(Bench("report 'mes scènes/r é.json'").out, HasSubstr("é 帧"));
    EXPECT_EQ(Bench("analyze 'é t.json.gz'").status, 0);
    EXPECT_EQ(Bench("report 'mes scènes/r é.json' --csv NUL").status, 0);
}

TEST_F(Windows, CaptureSavesWhatALiveServerSends) {
    const profiler::LiveServer server({.port = 0});
    const std::jthread game([](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
            CHIKA_SCOPE("Play");
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
    });
    const Ran ran = Bench(fmt::format("capture 127.0.0.1:{} --seconds 1 --out 'é c.chika'", server.Port()));
    ASSERT_EQ(ran.status, 0) << ran.err;
    EXPECT_THAT(Bench("analyze 'é c.chika'").out, HasSubstr("Play"));
}

TEST_F(Windows, EverySampleHasCpuTimeThoughShorterThanATick) {
    const Results results = ReadResults(Bench("run s.json --threads 1 --repetitions 20 --out -").out, "stdout");
    EXPECT_THAT(results.cases.at(0).cpuNs.samples, testing::Each(testing::Gt(0)));
}

TEST_F(Windows, AHungCommandIsKilledWithAllThatItStarted) {
    WriteFile(m_folder / "hang.cmd", std::string(kAwaitHolder) + "helper hold\r\n");
    const Ran ran = Bench("check --baseline-command hang --candidate-command helper --timeout 3s");
    EXPECT_EQ(ran.status, 2);
    EXPECT_THAT(ran.out, HasSubstr("hung"));
    EXPECT_TRUE(HolderHasEnded());
}

TEST_F(Windows, OnlyPrepareMayLeaveProcessesRunningAndTheyEndWithTheCheck) {
    WriteFile(m_folder / "leave.cmd", kAwaitHolder);
    EXPECT_THAT(Bench("check --baseline-command leave --candidate-command helper").err,
                HasSubstr("left processes running"));
    EXPECT_TRUE(HolderHasEnded());
    const Ran ran = Bench(
        "check --prepare leave --cleanup 'echo %CHIKA_SIDE%>>log' --min-change 1000s --baseline-command helper "
        "--candidate-command helper");
    EXPECT_EQ(ran.status, 0) << ran.err;
    EXPECT_THAT(ReadFile(m_folder / "log"), AllOf(HasSubstr("baseline"), HasSubstr("candidate")));
    EXPECT_TRUE(HolderHasEnded());
}

TEST_F(Windows, CtrlCCleansUpAndLeavesNoProcess) {
    const ProcessResult result = Cmd(
        R"(helper interrupt "\")" CHIKA_BENCH_PROGRAM
        R"(\" check --cleanup \"mkdir cleaned\" --baseline-command \"helper hold\" --candidate-command \"helper hold\"")");
    EXPECT_EQ(result.exitStatus, 130);
    EXPECT_TRUE(std::filesystem::exists(m_folder / "cleaned"));
    EXPECT_TRUE(HolderHasEnded());
}

}  // namespace
}  // namespace chika::bench
