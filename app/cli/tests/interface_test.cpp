// Every command, flag and exit status that has been released. Add to these lists; never change or remove an entry.
#include <map>

#include "cli/command.hpp"
#include "cli/tests/program.hpp"

namespace chika::bench {
namespace {

static_assert(static_cast<int>(ExitStatus::Success) == 0 && static_cast<int>(ExitStatus::Failure) == 1 &&
              static_cast<int>(ExitStatus::BadInput) == 2 && static_cast<int>(ExitStatus::Inconclusive) == 3 &&
              static_cast<int>(ExitStatus::Interrupted) == 130);

using Interface = Program;

TEST_F(Interface, EachCommandHasExactlyItsFlagsAndAnExample) {
    const std::string judging = " --metric --threshold --min-change --only --strict --markdown --junit --out";
    const std::string measuring = " --processes --within --attempts --calibration --label --out";
    const std::map<std::string, std::string> commands = {
        {"", " --version"},
        {"run", " --threads --engine --set --repetitions --shard" + measuring + " --trace"},
        {"micro", " --threads --engine --baseline --only --rest" + measuring},
        {"validate", ""},
        {"list", ""},
        {"import", " --out --total-work --frame"},
        {"analyze", " --json --frame --predict --faster --without --fail-on --threads --costs"},
        {"capture", " --seconds --out"},
        {"convert", " --out"},
        {"check",
         " --baseline --baseline-set --candidate-set --set --threads --engine --baseline-command --candidate-command "
         "--prepare --cleanup --budget --timeout" +
             judging},
        {"compare", judging},
        {"report", " --html --csv --markdown --out --thin --view --trend --metric --threshold --only"},
        {"gbench", " --threads --engine --set --calibration"},
        {"measure", ""},
    };
    for (const auto& [command, flags] : commands) {
        const Ran ran =
            Bench(command + " --help | tee help | sed -n 's/^ \\{2,10\\}\\(--[a-z-]*\\).*/ \\1/p' | tr -d '\\n'");
        EXPECT_EQ(ran.out, flags) << command;
        EXPECT_THAT(ReadFile(m_folder / "help"),
                    AllOf(HasSubstr("\nExample"), HasSubstr("  chikajobs-bench " + command)));
    }
}

}  // namespace
}  // namespace chika::bench
