#include "cli/command.hpp"
#include "cli/inputs.hpp"
#include "cli/measuring.hpp"
#include "measure/micro_cases.hpp"
#include "report/views.hpp"
#include "results/results_json.hpp"
#include "support/files.hpp"
#include "support/platform/interrupt.hpp"
#include "support/platform/process.hpp"
#include "support/platform/temporary.hpp"

namespace chika::bench {
namespace {

struct MicroOptions {
    std::vector<std::string> threads, engines;
    std::string baseline, only;
    bool rest = false;
    MeasuringOptions measuring;
};

ExitStatus RunMicro(const MicroOptions& options) {
    Results results = options.measuring.Begin();
    const RoundSettings rounds = options.measuring.Rounds({.rounds = options.rest ? 1U : 30U});
    const std::vector<std::string> usualEngines{options.baseline.empty() ? "chika,peers,serial" : "chika"};
    const TemporaryFile calibration("calibration.json");
    MicroSettings settings{
        .program = OwnProgram(),
        .baselineProgram = options.baseline.empty() ? "" : FindProgram(options.baseline),
        .engines = ParseEngines(options.engines.empty() ? usualEngines : options.engines),
        .threads = ParseThreads(options.threads),
        .calibrationPath = calibration.Path(),
        .only = NamePattern(options.only),
        .atRest = options.rest,
    };
    if (settings.threads.empty()) settings.threads = {std::max(results.machine.cpus, 2U)};
    const Outputs outputs({options.measuring.out}, std::vector{options.baseline, options.measuring.calibration});

    CatchInterrupts();
    results.calibration = CalibrationFrom(options.measuring.calibration);
    WriteFile(calibration.Path(), WriteResults(results));
    MeasureWithProgress({MicroCases(settings)}, rounds, results);
    const std::string table = RenderTable(Tabulate(results, options.rest ? View::Load : View::Ratios));
    options.measuring.Save(results);
    const size_t failures = PrintResults(results, outputs, table);
    return results.interrupted ? ExitStatus::Interrupted : failures > 0 ? ExitStatus::Failure : ExitStatus::Success;
}

}  // namespace

Command AddMicro(CLI::App& program) {
    const auto options = std::make_shared<MicroOptions>();
    CLI::App& parser = *program.add_subcommand("micro", "Time the microbenchmarks beside the peers or another build");
    AddRepeatable(parser, "--threads", options->threads, "N,...", "Threads that run tasks, the main one included");
    AddRepeatable(parser, "--engine", options->engines, "NAME,...", "Schedulers (default: chika,peers,serial)");
    parser.add_option("--baseline", options->baseline, "Another chikajobs-bench, in place of the peers")
        ->type_name("BINARY");
    parser.add_option("--only", options->only, "Only the benchmarks whose names match")->type_name("PATTERN");
    parser.add_flag("--rest", options->rest, "Measure an idle pool instead: wake-up time and CPU use");
    options->measuring.AddTo(parser);
    parser.footer("Example:\n  chikajobs-bench micro --baseline old/bin/chikajobs-bench --within 3%");
    return {&parser, [options] { return RunMicro(*options); }};
}

}  // namespace chika::bench
