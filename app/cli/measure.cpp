#include "cli/command.hpp"
#include "measure/child.hpp"
#include "support/files.hpp"
#include "support/platform/process.hpp"

namespace chika::bench {
namespace {

ExitStatus Measure() {
    EndWithParent();
    WriteFile(std::string(kStandardOutput), WriteResponse(Answer(ReadStandardInput())));
    return ExitStatus::Success;
}

}  // namespace

Command AddMeasure(CLI::App& program) {
    CLI::App& parser = *program.add_subcommand("measure", "For programs: time the one case that stdin asks for");
    parser.footer("Example:\n  chikajobs-bench measure <request-and-scenario.txt");
    return {&parser, Measure};
}

}  // namespace chika::bench
