#include <fmt/format.h>

#include "cli/tests/program.hpp"

namespace chika::bench {
namespace {

class Interruption : public Program, public testing::WithParamInterface<const char*> {};

// The command signals the program itself. One of its processes has left its group, and another ignores SIGTERM.
TEST_P(Interruption, OfACheckCleansUpAndLeavesNoProcessOrFile) {
    WriteFile(m_folder / "command", fmt::format(R"(echo x >"$CHIKA_OUT"
        setsid sleep 1000 & echo $! >>ids
        trap '' TERM; sleep 1000 & echo $! >>ids
        kill -{} $1; wait)",
                                                GetParam()));
    const Ran ran = Shell(R"(mkdir tmp; TMPDIR=tmp env --default-signal "$bench" check --cleanup 'touch cleaned' \
        --baseline-command 'sh command $PPID' --candidate-command 'sh command $PPID' --out verdicts.json)");
    EXPECT_EQ(ran.status, 130) << ran.err;
    EXPECT_EQ(Shell("for id in $(cat ids); do kill -KILL $id && echo alive; done; ls -A . tmp | xargs").out,
              ".: .stderr cleaned command ids tmp tmp:\n");
}

TEST_P(Interruption, OfGbenchLeavesTheOldFileWhole) {
    WriteFile(m_folder / "o.json", "old");
    const Ran ran = Shell(fmt::format(R"sh(env --default-signal "$bench" gbench --benchmark_filter=^idle \
            --benchmark_min_time=100 --benchmark_out=o.json >/dev/null & run=$!
        while kill -0 $run && [ "$(cat o.json)" = old ] && ! ls .chikajobs-* >/dev/null; do :; done
        kill -{} $run; wait $run; ls -A | xargs; cat o.json)sh",
                                      GetParam()));
    EXPECT_EQ(ran.out, ".stderr o.json\nold");
}

INSTANTIATE_TEST_SUITE_P(Signals, Interruption, testing::Values("INT", "TERM", "HUP"));

TEST_F(Program, AHangUpUnderNohupIsIgnored) {
    EXPECT_EQ(
        Shell(
            R"(nohup "$bench" check --min-change 1000s --baseline-command 'kill -HUP $PPID' --candidate-command true)")
            .status,
        0);
}

TEST_F(Program, AChildThatTheProgramInheritedIsLeftAlone) {
    EXPECT_EQ(
        Shell(R"sh(sh -c 'sleep 1000 & echo $! >id; exec "$0" list' "$bench" >/dev/null; kill $(cat id))sh").status, 0);
}

}  // namespace
}  // namespace chika::bench
