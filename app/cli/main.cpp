#include <iostream>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "measure/machine.hpp"
#include "support/error.hpp"
#include "support/platform/interrupt.hpp"
#include "support/platform/process.hpp"
#include "support/platform/system.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

void RefuseUnknownCommand(std::string_view word, std::span<const Command> commands) {
    std::vector<std::string_view> names;
    for (const Command& command : commands) names.emplace_back(command.parser->get_name());
    if (word.starts_with('-') || std::ranges::count(names, word) > 0) return;
    throw InputError("unknown command " + Quoted(word) + Suggest(word, names));
}

// Newer releases of CLI11 would wrap the examples as if they were prose.
void KeepFootersAsWritten(auto& formatter) {
    if constexpr (requires { formatter.enable_footer_formatting(false); }) formatter.enable_footer_formatting(false);
}

ExitStatus Dispatch(int argc, char** argv) {
    CLI::App program("Runs workloads on a job system, and says how they went.", "chikajobs-bench");
    program.set_version_flag("--version", "chikajobs-bench " + ThisBuild().version);
    program.allow_windows_style_options(false);  // a path may begin with a slash
    program.require_subcommand(0, 1);
    KeepFootersAsWritten(*program.get_formatter());
    program.footer("Example:\n  chikajobs-bench run game-frame --trace frame.json");
    const Command commands[] = {
        AddRun(program),  //
        AddValidate(program), AddList(program),    AddImport(program), AddAnalyze(program),
        AddCapture(program),  AddConvert(program), AddCheck(program),  AddCompare(program),
        AddReport(program),   AddMicro(program),   AddGbench(program), AddMeasure(program),
    };

    if (argc > 1) RefuseUnknownCommand(argv[1], commands);
    try {
        program.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        if (error.get_exit_code() != 0) throw InputError(std::string(error.what()) + "; --help lists the options");
        program.exit(error);
        return ExitStatus::Success;
    }
    for (const Command& command : commands) {
        if (command.parser->parsed()) return command.run();
    }
    std::cerr << program.help();
    return ExitStatus::BadInput;
}

}  // namespace
}  // namespace chika::bench

int main(int argc, char** argv) {
    using namespace chika::bench;
    PrepareStandardStreams();
    PrepareForChildProcesses();
    CleanUpOnInterrupt();
    ExitStatus status = ExitStatus::BadInput;
    try {
        status = Dispatch(argc, argv);
    } catch (const Interrupted&) {
        status = ExitStatus::Interrupted;
    } catch (const std::bad_alloc&) {
        SayError("out of memory: the input needs more than this machine, or the limit on this process, allows");
    } catch (const std::exception& error) {
        SayError(error.what());
    }
    StopChildProcesses();
    return static_cast<int>(status);
}
