#include "cli/tests/program.hpp"
#include "results/results_json.hpp"

namespace chika::bench {
namespace {

using Gbench = Program;

TEST_F(Gbench, VerifiesEveryShapeOnEveryEngine) {
    const Ran ran =
        Bench("gbench --threads 2 --benchmark_filter=-^wake --benchmark_min_time=0.0001 --benchmark_out=o.json");
    EXPECT_EQ(ran.status, 0) << ran.out << ran.err;
    const std::string json = ReadFile(m_folder / "o.json");
    for (const char* name :
         {"fork-join/chika", "burst/mutex", "prebuilt-stencil/chika", "small-jobs/serial", "recorded-chain/chika",
          "invoked-fork-join/chika", "auto-loop-5us/floor", "sleeping-tree/mutex"}) {
        EXPECT_THAT(json, HasSubstr(name));
    }
    EXPECT_THAT(json, AllOf(HasSubstr("process_time/real_time"), Not(HasSubstr("error_occurred"))));
}

TEST_F(Gbench, RunsScenariosAndSaysWhichItSkips) {
    const Ran ran = Bench(
        "gbench priorities --set priority=high --engine chika,mutex --benchmark_min_time=0.0001 "
        "--benchmark_format=csv");
    EXPECT_EQ(ran.status, 0) << ran.err;
    EXPECT_THAT(ran.out, AllOf(HasSubstr("/chika/"), Not(HasSubstr("/mutex/"))));
    EXPECT_THAT(ran.err, HasSubstr("skipped priorities"));
}

TEST_F(Gbench, MicroSetsThisBuildBesideAnother) {
    WriteFile(m_folder / "old", R"(#!/bin/sh
        case "$*" in
            *list_tests*) echo small-jobs/chika/threads:2/real_time ;;
            *) echo '{"benchmarks": [{"real_time": 1e9, "cpu_time": 1}]}' ;;
        esac)");
    const Ran ran = Shell(R"(chmod +x old && "$bench" micro --baseline old --threads 2 --only ^small --processes 2 \
                             --attempts 1 --out r.json)");
    ASSERT_EQ(ran.status, 0) << ran.err;
    EXPECT_THAT(ran.out, AllOf(HasSubstr("small-loop"), HasSubstr("0.00 (0.00 to "), HasSubstr("2 rounds")));
    const Results results = ReadResults(ReadFile(m_folder / "r.json"), "r.json");
    EXPECT_EQ(results.cases.at(0).work.tasks, 32U);
    EXPECT_EQ(results.cases.back().Label(), "small-jobs baseline 2 threads");
    EXPECT_THAT(results.cases.back().wallNs.samples, ElementsAre(1e12, 1e12));
    EXPECT_THAT(Bench("micro --only nothing").err, HasSubstr("matches no case"));
    EXPECT_THAT(Bench("micro --baseline false").err, HasSubstr("lists no such benchmarks"));
}

TEST_F(Gbench, RefusesBadFlags) {
    for (const char* flag : {"--benchmark_fliter=x", "--benchmark_filter=nothing", "--benchmark_out=missing/o.json"}) {
        EXPECT_EQ(Bench(std::string("gbench ") + flag).status, 2) << flag;
    }
}

}  // namespace
}  // namespace chika::bench
