#include <fmt/format.h>

#include <chika/trace.hpp>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/outputs.hpp"
#include "explain/import_trace.hpp"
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
    std::optional<std::string> totalWork, frame;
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

// Only regular files are inspected, because reading from a pipe would consume its data.
bool IsTraceFile(const std::filesystem::path& path) {
    std::error_code missing;
    return path.extension() == ".gz" || path.extension() == ".chika" ||
           (std::filesystem::is_regular_file(path, missing) && trace::LooksLikeTrace(path));
}

Imported ImportFile(const ImportOptions& options, std::optional<double> totalWorkNs) {
    if (options.frame || IsTraceFile(PathOf(options.file))) {
        // A capture with more events would be far over the size limit of a scenario, so it need not be loaded whole.
        constexpr uint64_t kMostEvents = 10'000'000;
        const trace::Recording recording(
            PathOf(options.file), {}, options.frame ? trace::WindowSizes{} : trace::WindowSizes{.whole = kMostEvents});
        if (options.frame) {
            const auto [window, frame] = recording.LoadFrame(trace::ChooseFrame(recording.Outline(), *options.frame));
            return ImportTrace(*window, options.file, frame, totalWorkNs);
        }
        if (recording.IsLong())
            throw InputError(options.file + " is too long for a scenario: choose a --frame, or a part with `convert`");
        return ImportTrace(recording.Outline(), options.file, std::nullopt, totalWorkNs);
    }
    return ImportWorkflow(ReadFile(options.file), options.file, totalWorkNs.value_or(kDefaultTotalWorkNs));
}

ExitStatus Import(const ImportOptions& options) {
    const auto totalWorkNs = options.totalWork ? std::optional(ParseTotalWork(*options.totalWork)) : std::nullopt;
    const Outputs outputs({options.out}, {&options.file, 1});
    const Imported imported = ImportFile(options, totalWorkNs);
    const std::string text = WriteScenario(imported.scenario);
    if (text.size() > kMaxFileBytes) {
        throw InputError(fmt::format("the scenario would be over the limit of {} MiB", kMaxFileBytes >> 20));
    }
    WriteFile(options.out, text);

    for (const std::string& note : imported.notes) SayWarning(note);
    const Size size = SizeOf(imported.scenario);
    Say(fmt::format("wrote {}: tasks {}; dependencies {}; work {}", options.out, FormatCount(size.tasks),
                    FormatCount(size.dependencies), FormatDuration(size.workNs)));
    return ExitStatus::Success;
}

}  // namespace

Command AddImport(CLI::App& program) {
    const auto options = std::make_shared<ImportOptions>();
    CLI::App& parser = *program.add_subcommand("import", "Turn a trace or a workflow into a scenario");
    parser
        .add_option("FILE", options->file, "A .chika capture, a Chrome trace, or a WfCommons workflow in WfFormat 1.5")
        ->required()
        ->type_name("");
    parser.add_option("--out", options->out, "The scenario to write; - is stdout")->required()->type_name("FILE");
    parser.add_option("--total-work", options->totalWork, "Scale the work to this sum (default for a workflow: 200ms)")
        ->type_name("DURATION");
    parser.add_option("--frame", options->frame, "Take one frame of a trace")->type_name("N|worst");
    parser.footer("Example:\n  chikajobs-bench import slow.json --frame worst --out slow.scenario.json");
    return {&parser, [options] { return Import(*options); }};
}

}  // namespace chika::bench
