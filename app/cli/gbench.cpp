#include "gbench/gbench.hpp"

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/inputs.hpp"
#include "engines/registry.hpp"
#include "measure/machine.hpp"
#include "support/error.hpp"

namespace chika::bench {
namespace {

struct GbenchOptions {
    std::vector<std::string> scenarios, threads, engines, settings;
    std::string calibration;
};

ExitStatus Gbench(const GbenchOptions& options, const std::vector<std::string>& flags) {
    StartGbench(flags);
    const std::vector<Point> points = LoadPoints(FindScenarios(options.scenarios), ParseSettings(options.settings));
    const std::vector<std::string> usualEngines{points.empty() ? "all" : std::string(kChikaEngine)};
    const ScenarioSettings settings{
        .engines = ParseEngines(options.engines.empty() ? usualEngines : options.engines),
        .threads = ParseThreads(options.threads),
        .defaultThreads = std::max(ThisMachine().cpus, 2U),
        .calibration = CalibrationFrom(options.calibration),
    };
    if (points.empty()) RegisterMicrobenchmarks(settings);
    for (const std::string& skipped : RegisterScenarios(points, settings)) Say(skipped);
    return RunGbench(settings) ? ExitStatus::Success : ExitStatus::Failure;
}

}  // namespace

Command AddGbench(CLI::App& program) {
    const auto options = std::make_shared<GbenchOptions>();
    CLI::App& parser = *program.add_subcommand("gbench", "Run the microbenchmarks or scenarios in Google Benchmark");
    parser.allow_extras();
    AddScenarios(parser, options->scenarios);
    AddRepeatable(parser, "--threads", options->threads, "N,...", "Threads that run tasks, the main one included");
    AddRepeatable(parser, "--engine", options->engines, "NAME,...", "Schedulers (default: all; for scenarios, chika)");
    AddRepeatable(parser, "--set", options->settings, "KEY=VALUE,...", "Replace a parameter, or sweep it");
    parser.add_option("--calibration", options->calibration, "Do the same work as these results did")
        ->type_name("FILE");
    parser.footer(
        "Google Benchmark's own flags pass through, such as --benchmark_list_tests, --benchmark_filter=REGEX,\n"
        "--benchmark_repetitions=N, --benchmark_min_time=SECONDS and --benchmark_out=FILE.\n\n"
        "Example:\n  chikajobs-bench gbench --threads 2 --benchmark_filter=stencil --benchmark_out=stencil.json");
    return {&parser, [options, &parser] { return Gbench(*options, parser.remaining()); }};
}

}  // namespace chika::bench
