#include <fmt/format.h>
#include <fmt/ranges.h>

#include <random>

#include "cli/console.hpp"
#include "cli/inputs.hpp"
#include "cli/judging.hpp"
#include "engines/registry.hpp"
#include "measure/machine.hpp"
#include "measure/steady.hpp"
#include "sides/commands.hpp"
#include "sides/scenarios.hpp"
#include "support/duration.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/platform/interrupt.hpp"
#include "support/platform/process.hpp"
#include "support/text.hpp"
#include "work/calibration.hpp"

namespace chika::bench {
namespace {

struct CheckOptions {
    std::vector<std::string> scenarios, threads, engines, settings;
    BothSides<std::vector<std::string>> ownSettings;
    BothSides<std::string> commands;
    std::string baseline, prepare, cleanup, traces, frameMark;
    std::string budget = "30s";
    std::optional<std::string> timeout, frameBudget;
    JudgingOptions judging;
};

double ParsePeriod(std::string_view option, std::string_view text) {
    try {
        if (const double period = ParseDuration(text); period > 0) return period;
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): its message suggests microseconds
    }
    throw InputError(fmt::format("{} takes a time above zero in s or ms, as in 30s, not {}", option, Quoted(text)));
}

std::string SideName(const std::string& program, const std::vector<std::string>& settings) {
    return settings.empty() ? program : fmt::format("{} with {}", program, fmt::join(settings, " "));
}

BothSides<std::vector<Point>> LoadBothSides(const CheckOptions& options, std::span<const std::string> files) {
    const auto load = [&](const std::vector<std::string>& own) {
        std::vector<std::string> all = options.settings;
        all.insert(all.end(), own.begin(), own.end());
        return LoadPoints(files, ParseSettings(all));
    };
    const auto& own = options.ownSettings;
    const std::vector<Point> baseline = load(own.baseline);
    return {baseline, own.baseline == own.candidate ? baseline : load(own.candidate)};
}

std::vector<CheckedCase> PlanCases(const CheckOptions& options, const BothSides<std::vector<Point>>& points) {
    std::vector<std::string> apart = options.ownSettings.baseline;
    apart.insert(apart.end(), options.ownSettings.candidate.begin(), options.ownSettings.candidate.end());
    std::vector<std::string> engines = ParseEngines(options.engines);
    if (engines.empty()) engines.emplace_back(kChikaEngine);
    const std::vector<uint32_t> threadCounts = ParseThreads(options.threads);

    std::vector<CheckedCase> cases;
    const auto matched = MatchPoints(points, ParseSettings(apart));
    CheckCaseCount(1.0 * matched.size() * engines.size() * std::max<size_t>(threadCounts.size(), 1));
    for (const auto& pair : matched) {
        for (const std::string& engine : engines) {
            if (threadCounts.empty() || engine == kSerialEngine) {
                cases.push_back({pair, engine, std::nullopt});
            } else {
                for (const uint32_t threads : threadCounts) cases.push_back({pair, engine, threads});
            }
        }
    }
    return cases;
}

void CheckFiles(const CheckOptions& options, std::span<const std::string> files, const CheckSettings& settings,
                const Calibration& calibration, Comparison& comparison) {
    const BothSides<std::vector<Point>> points = LoadBothSides(options, files);
    ScenarioCheck check{{OwnProgram(), OwnProgram()}, PlanCases(options, points), std::max(ThisMachine().cpus, 2U), {}};
    if (!options.baseline.empty()) {
        check.programs.baseline = FindProgram(options.baseline);
    } else if (options.ownSettings.baseline == options.ownSettings.candidate) {
        comparison.warnings.emplace_back("both sides are the same, so this shows only the noise: give a --baseline");
    }
    if (!ThisBuild().optimized) comparison.warnings.emplace_back("the candidate is a debug build: build in Release");
    comparison.baseline =
        SideName(options.baseline.empty() ? "this build" : options.baseline, options.ownSettings.baseline);
    comparison.candidate = SideName("this build", options.ownSettings.candidate);

    check.calibration = calibration;
    CheckScenarios(check, settings, comparison);
}

void RefuseMixedForms(const CheckOptions& options, std::span<CLI::Option* const> forScenarios) {
    const bool hasCommands = !options.commands.baseline.empty();
    if (hasCommands == options.commands.candidate.empty()) {
        throw InputError("--baseline-command and --candidate-command go together");
    }
    if (!hasCommands && options.scenarios.empty()) {
        throw InputError("check needs a SCENARIO, or --baseline-command and --candidate-command");
    }
    for (const CLI::Option* option : forScenarios) {
        if (hasCommands && *option) throw InputError(option->get_name() + " does not go with --baseline-command");
    }
}

ExitStatus Check(const CheckOptions& options) {
    Comparison comparison = options.judging.Begin();
    CheckSettings settings;
    settings.budgetNs = ParsePeriod("--budget", options.budget);
    if (options.timeout) settings.timeoutNs = ParsePeriod("--timeout", *options.timeout);
    if (options.frameBudget) comparison.frameBudgetNs = ParsePeriod("--frame-budget", *options.frameBudget);
    comparison.frameMark = options.frameMark;
    if (!options.frameMark.empty() && !options.scenarios.empty())
        throw InputError("--frame-mark is for the traces that --baseline-command and --candidate-command write");
    settings.tracesFolder = options.traces;
    if (std::error_code error;
        !options.traces.empty() && (std::filesystem::create_directories(PathOf(options.traces), error), error))
        throw InputError(fmt::format("--traces: cannot make the folder {}: {}", options.traces, error.message()));
    settings.prepare = options.prepare;
    settings.cleanup = options.cleanup;
    settings.seed = std::random_device{}();
    const std::vector<std::string> files = FindScenarios(options.scenarios);
    std::vector<std::string> inputs = files;
    inputs.push_back(options.baseline);
    const Outputs outputs = options.judging.CheckOutputs(inputs);

    CatchInterrupts();
    const Calibration calibration = Calibrate();
    BusyMachineWatch watch(calibration);
    try {
        const ProgressBar bar;
        settings.progress = [&](double done, std::string_view name) {
            bar.Show(done, name);
            watch.LookIfDue();
        };
        if (files.empty()) {
            comparison.baseline = Quoted(options.commands.baseline);
            comparison.candidate = Quoted(options.commands.candidate);
            CheckCommands(options.commands, settings, comparison);
        } else {
            CheckFiles(options, files, settings, calibration, comparison);
        }
    } catch (const Interrupted&) {
        comparison.interrupted = true;
    }
    if (std::string warning = watch.Warning(); !warning.empty()) comparison.Warn(std::move(warning));
    return options.judging.Conclude(comparison, outputs);
}

}  // namespace

Command AddCheck(CLI::App& program) {
    const auto options = std::make_shared<CheckOptions>();
    CLI::App& parser =
        *program.add_subcommand("check", "Run two builds, settings or commands in turns; fail if slower");
    // Reject empty values, so that an unset variable in a CI script is an error instead of a check that passes.
    const auto filled = [](const std::string& text) { return std::string(Trim(text).empty() ? "it is empty" : ""); };
    const std::vector<CLI::Option*> forScenarios = {
        AddScenarios(parser, options->scenarios),
        parser.add_option("--baseline", options->baseline, "The chikajobs-bench to compare with (default: this one)")
            ->type_name("BINARY")
            ->check(filled),
        AddRepeatable(parser, "--baseline-set", options->ownSettings.baseline, "KEY=VALUE",
                      "Set a parameter for the baseline"),
        AddRepeatable(parser, "--candidate-set", options->ownSettings.candidate, "KEY=VALUE",
                      "Set one for the candidate"),
        AddRepeatable(parser, "--set", options->settings, "KEY=VALUE,...", "Set one for both, or sweep it"),
        AddRepeatable(parser, "--threads", options->threads, "N,...", "Threads that run tasks, the main one included"),
        AddRepeatable(parser, "--engine", options->engines, "NAME,...", "Schedulers to run on (default: chika)"),
    };
    CLI::Option* const baseline = parser.add_option("--baseline-command", options->commands.baseline,
                                                    "A shell command to time, in place of scenarios");
    CLI::Option* const candidate =
        parser.add_option("--candidate-command", options->commands.candidate,
                          "The new command; both may write results or a trace to $CHIKA_OUT");
    baseline->type_name("CMD")->check(filled);
    candidate->type_name("CMD")->check(filled);
    parser.add_option("--prepare", options->prepare, "A shell command to run, untimed, before each run of either side")
        ->type_name("CMD");
    parser.add_option("--cleanup", options->cleanup, "The same, after each run")->type_name("CMD");
    parser.add_option("--budget", options->budget, "Time to spend on each undecided case (default: 30s)")
        ->type_name("TIME");
    parser.add_option("--timeout", options->timeout, "Treat a process as hung after this time")->type_name("TIME");
    parser.add_option("--frame-budget", options->frameBudget, "Also judge how many frames take longer than this")
        ->type_name("TIME");
    parser
        .add_option("--frame-mark", options->frameMark,
                    "The slice or instant that marks frames in another tool's trace")
        ->type_name("NAME");
    parser.add_option("--traces", options->traces, "Keep a trace of each side in this folder")->type_name("DIR");
    options->judging.AddTo(parser);
    parser.footer(
        "Examples:\n"
        "  chikajobs-bench check fork-join bursts --baseline ../main/build/release/bin/chikajobs-bench\n"
        "  chikajobs-bench check grain-sweep --baseline-set grain=64 --candidate-set grain=128\n"
        "  chikajobs-bench check --baseline-command 'old/game --demo' --candidate-command 'new/game --demo'");

    return {&parser, [options, forScenarios] {
                RefuseMixedForms(*options, forScenarios);
                return Check(*options);
            }};
}

}  // namespace chika::bench
