#include <filesystem>

#include "cli/command.hpp"
#include "cli/inputs.hpp"
#include "report/text_table.hpp"
#include "scenario/scenario_file.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace chika::bench {
namespace {

ExitStatus List() {
    const std::vector<std::string> files = ShippedScenarios();
    if (files.empty()) throw InputError("the shipped scenarios are not installed beside this program");
    TextTable table;
    table.AddColumn("scenario", TextTable::Align::Left);
    table.AddColumn("what it shows", TextTable::Align::Left);
    for (const std::string& file : files) {
        table.AddRow({PathOf(file).stem().string(), ReadScenario(ReadFile(file), file).description});
    }
    WriteFile(std::string(kStandardOutput), table.Render());
    return ExitStatus::Success;
}

}  // namespace

Command AddList(CLI::App& program) {
    CLI::App& parser = *program.add_subcommand("list", "List the shipped scenarios");
    parser.footer("Example:\n  chikajobs-bench list");
    return {&parser, List};
}

}  // namespace chika::bench
