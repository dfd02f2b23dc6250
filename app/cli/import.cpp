#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/outputs.hpp"
#include "scenario/size.hpp"
#include "scenario/workflow.hpp"
#include "scenario/writer.hpp"
#include "support/duration.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

struct ImportOptions {
    std::string file, out;
    std::optional<std::string> totalWork;
};

double ParseTotalWork(std::string_view text) {
    try {
        const double totalNs = ParseDuration(text);
        if (totalNs > kMaxRepetitionNs) throw InputError("over the limit of " + FormatDuration(kMaxRepetitionNs));
        return totalNs;
    } catch (const InputError& error) {
        throw InputError(fmt::format("--total-work: {}", error.what()));
    }
}

ExitStatus Import(const ImportOptions& options) {
    const double totalWorkNs = options.totalWork ? ParseTotalWork(*options.totalWork) : kDefaultTotalWorkNs;
    const Outputs outputs({options.out}, {&options.file, 1});
    const Imported imported = ImportWorkflow(ReadFile(options.file), options.file, totalWorkNs);
    WriteFile(options.out, WriteScenario(imported.scenario));

    for (const std::string& note : imported.notes) SayWarning(note);
    const Size size = SizeOf(imported.scenario);
    Say(fmt::format("wrote {}: tasks {}; dependencies {}; work {}", options.out, FormatCount(size.tasks),
                    FormatCount(size.dependencies), FormatDuration(size.workNs)));
    return ExitStatus::Success;
}

}  // namespace

Command AddImport(CLI::App& program) {
    const auto options = std::make_shared<ImportOptions>();
    CLI::App& parser = *program.add_subcommand("import", "Turn a WfFormat workflow into a scenario");
    parser.add_option("FILE", options->file, "A WfCommons workflow, WfFormat 1.5")->required()->type_name("");
    parser.add_option("--out", options->out, "The scenario to write; - is stdout")->required()->type_name("FILE");
    parser.add_option("--total-work", options->totalWork, "Scale the tasks to this sum (default: 200ms)")
        ->type_name("DURATION");
    return {&parser, [options] { return Import(*options); }};
}

}  // namespace chika::bench
