#include "cli/tests/program.hpp"

namespace chika::bench {
namespace {

using Gbench = Program;

TEST_F(Gbench, VerifiesEveryShapeOnEveryEngine) {
    const Ran ran =
        Bench("gbench --threads 2 --benchmark_filter=-^wake --benchmark_min_time=0.0001 --benchmark_out=o.json");
    EXPECT_EQ(ran.status, 0) << ran.out << ran.err;
    const std::string json = ReadFile(m_folder / "o.json");
    for (const char* name :
         {"fork-join/chika", "burst/mutex", "prebuilt-stencil/chika", "small-jobs/serial", "recorded-chain/chika"}) {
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

TEST_F(Gbench, RefusesBadFlags) {
    for (const char* flag : {"--benchmark_fliter=x", "--benchmark_filter=nothing", "--benchmark_out=missing/o.json"}) {
        EXPECT_EQ(Bench(std::string("gbench ") + flag).status, 2) << flag;
    }
}

}  // namespace
}  // namespace chika::bench
